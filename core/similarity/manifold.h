// The positive semidefinite matrices of rank r, as factors X up to rotation, with the metric tr(Xᵀ X ηᵀ ξ) (Eq. 14).
//
// With X = Q R, a horizontal vector is η = (Q Ω + X⊥ K) R⁻ᵀ for a symmetric Ω. Its intrinsic coordinates are the n × r
// panel of Ω above K, in which the metric is the plain inner product. Transport keeps the coordinates (Eq. 20), and
// the retraction is X + η (Eq. 18), so neither needs a function.
//
// X⊥ is the last n - r columns of the product of the r Householder reflectors that triangularise X. That product is
// I - W M Wᵀ, where W is Q less a sign on each entry of its diagonal, and M follows from Q's first r rows. So the
// reflectors are never stored, and applying them all is one sweep over X.
#pragma once

#include "core/similarity/objective.h"

typedef struct {
    Panel x;
    Matrix inverse_root; // R⁻¹
    Matrix top;          // Q's first r rows
    double *signs;
    Matrix kernel; // M
    Matrix work;
} Frame;

// Check run_ok afterwards.
Frame frame_new(Scratch *scratch, size_t rank);

// Moves the frame to `x`. It borrows both arguments.
void frame_set(Frame *frame, Panel x, Matrix inverse_root);

// The horizontal vector with these coordinates.
bool frame_tangent(Run *run, Frame *frame, Panel coordinates, Panel out);

// The coordinates of the Riemannian gradient, for a prepared objective at the frame's point.
bool frame_gradient(Run *run, Frame *frame, const Objective *f, const Panel terms[TERMS], Panel out);

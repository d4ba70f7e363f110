// JSON Schema from the server's declarations. Each function returns a new reference, and takes any that it is given.
#pragma once

#include "server/base/fields.h"

typedef enum {
    USE_REPLY, // a member is there unless it is `optional`
    USE_BODY,  // a parameter in JSON, where null stands for the default
    USE_QUERY, // a parameter as text
} Use;

// schemas.c
json_t *schema_of_field(const Field *field, Use use);
json_t *schema_of_record(const Field *fields, Use use);
json_t *schema_of_table(json_t *row);
json_t *schema_of_list(json_t *item);

// One that allows what either does. `kept` may be NULL.
json_t *schema_merge(json_t *kept, json_t *more);

// Adds the schema to the components, merged with any of that name, and returns a reference to it.
json_t *schema_publish(const char *name, json_t *schema);

// The same under a name such as GneSummary.
json_t *schema_publish_of_type(const char *type, const char *name, json_t *schema);
json_t *schema_components(void);

// Adds the fields to the schema of a reply's record.
json_t *schema_with_members(json_t *record, const Field *members);

// shapes.c. The documents that handlers build by hand, and what is gathered from every type of job.
json_t *shape_named(const char *name);

// Stops the program: the declarations are at fault.
_Noreturn void schema_fail(const char *what, const char *name);

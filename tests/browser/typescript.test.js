// docs/examples/dashboard.ts, built as its page says in a folder of its own, and run.
import assert from "node:assert/strict";
import { spawnSync } from "node:child_process";
import { copyFile, mkdtemp, rm, symlink, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";
import { test } from "node:test";
import { startDaemon } from "./harness.js";

const SOURCES = ["docs/examples/dashboard.ts", "tests/browser/generated-types.ts"];

test("the TypeScript example compiles with generated types, and runs", async (t) => {
  const daemon = await startDaemon([], "secret");
  t.after(daemon.stop);
  const cwd = await mkdtemp(join(tmpdir(), "orrery-typescript-"));
  t.after(() => rm(cwd, { recursive: true }));
  await symlink(resolve("tests/browser/node_modules"), join(cwd, "node_modules"));
  await writeFile(join(cwd, "package.json"), '{"type": "module"}');
  await Promise.all(SOURCES.map((source) => copyFile(source, join(cwd, basename(source)))));

  function node(...words) {
    const env = { ORRERY_SERVER: daemon.url, ORRERY_API_KEY: "secret" };
    const { status, stdout, stderr } = spawnSync(process.execPath, words, { cwd, env, encoding: "utf8" });
    assert.equal(status, 0, stdout + stderr);
    return stdout;
  }

  node("node_modules/.bin/openapi-typescript", `${daemon.url}/v1/openapi.json`, "-o", "orrery.d.ts");
  const flags = ["--strict", "--skipLibCheck", "--module", "nodenext", "--types", "node"];
  node("node_modules/.bin/tsc", ...flags, ...SOURCES.map((source) => basename(source)));
  const [headlines, ...rows] = node("dashboard.js").trim().split("\n");
  assert.match(headlines, /^\d+ communities, 3 roles$/);
  assert.deepEqual(
    rows.filter((row) => row.startsWith("0: ")),
    ["0: BARLEY", "0: OATS", "0: RYE", "0: WHEAT"],
  );
});

// As bug reports carry them: it serves its own model, and takes the binary's path.
import { execFile } from "node:child_process";
import { writeFileSync } from "node:fs";
import { createServer } from "node:http";

const bodies = [];
const server = createServer(async (request, response) => {
  bodies.push((await request.toArray()).join(""));
  response.end('event: response.completed\ndata: {"type":"response.completed","response":{"id":"r"}}\n\n');
});
await new Promise((listening) => server.listen(0, "127.0.0.1", listening));
const provider = `{name="x", base_url="http://127.0.0.1:${server.address().port}", wire_api="responses"}`;
writeFileSync(`${process.env.CODEX_HOME}/config.toml`, `model_provider="x"\nmodel_providers.x=${provider}`);

for (const turn of [["the-first-turn"], ["resume", "--last"]]) {
  await new Promise((done) => execFile(process.argv[2], ["exec", "--skip-git-repo-check", ...turn], done).stdin.on("error", () => {}).end("again"));
}
const worked = bodies.length === 2 && bodies[1].includes("the-first-turn");
console.log(worked ? "resume worked" : "resume did not work");
process.exit(worked ? 0 : 1);

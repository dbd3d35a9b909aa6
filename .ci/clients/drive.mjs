// Drives every tool with the official TypeScript clients, which check each result
// against its output schema. Usage: node drive.mjs SERVER CONFIG
import assert from "node:assert/strict";
import { Client as Client1 } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport as Stdio1 } from "@modelcontextprotocol/sdk/client/stdio.js";
import { Client as Client2 } from "@modelcontextprotocol/client";
import { StdioClientTransport as Stdio2 } from "@modelcontextprotocol/client/stdio";

const [command, config] = process.argv.slice(2);
const server = { command, args: ["--config", config] };
const identity = { name: "ci", version: "0" };

async function drive(label, client, transport, protocol) {
  await client.connect(transport);
  if (protocol) assert.equal(client.getNegotiatedProtocolVersion(), protocol);
  assert.match(client.getInstructions(), /handbook/);
  const untried = new Set((await client.listTools()).tools.map((tool) => tool.name));
  const listed = untried.size;

  async function call(name, args) {
    const result = await client.callTool({ name, arguments: args });
    assert.ok(!result.isError, `${name}: ${result.content[0].text}`);
    assert.deepEqual(JSON.parse(result.content[0].text), result.structuredContent);
    untried.delete(name);
    return result.structuredContent;
  }

  const [hit] = (await call("knolo_search", { query: "carry over unused leave", limit: "2" })).hits;
  const { imageId, objectId, stateRoot, path } = hit;
  const quote = hit.excerpt.split("\n").findLast((line) => line.trim());
  assert.ok((await call("knolo_get", { imageId, objectId, stateRoot })).content.includes(quote));
  assert.equal((await call("knolo_verify", {})).results[0].valid, true);
  assert.equal((await call("knolo_status", {})).mounts[0].stateRoot, stateRoot);
  assert.ok((await call("knolo_list", { path })).outline.length > 0);
  assert.ok((await call("knolo_read", { requests: [{ imageId, path }] })).passages[0].content.includes(quote));
  assert.equal((await call("knolo_grep", { pattern: quote, path })).matches[0].objectId, objectId);
  assert.equal((await call("knolo_cite", { citations: [{ imageId, objectId, quote }] })).citations[0].verified, true);
  assert.equal((await call("knolo_query", { imageId, eql: `FROM chunk WHERE id = "${objectId}"` })).hits.length, 1);
  assert.deepEqual((await call("knolo_sql", { sql: `SELECT path, 1.5, NULL FROM documents WHERE path = '${path}'` })).rows, [[path, 1.5, null]]);

  const view = await client.callTool({ name: "knolo_view", arguments: { path: "printed.pdf", page: 1 } });
  const picture = view.content.find((part) => part.type === "image");
  assert.equal(picture.mimeType, "image/png");
  assert.equal(Buffer.from(picture.data, "base64").toString("latin1", 1, 4), "PNG");
  assert.equal(view.structuredContent, undefined);
  untried.delete("knolo_view");
  assert.deepEqual([...untried], []);

  const refusal = await client.callTool({ name: "knolo_get", arguments: { imageId, objectId: "none", stateRoot } });
  assert.ok(refusal.isError);
  assert.match(refusal.content[0].text, /^NOT_FOUND: /);
  await client.close();
  console.log(`${label}: ${listed} tools answered`);
}

await drive("client 1.x", new Client1(identity), new Stdio1(server));
await drive("client 2.x", new Client2(identity), new Stdio2(server), "2025-11-25");
await drive("client 2.x on 2026-07-28", new Client2(identity, { versionNegotiation: { mode: "auto" } }), new Stdio2(server), "2026-07-28");

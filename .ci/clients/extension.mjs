// Starts an unpacked extension by the makers' own reading of its manifest, and
// searches it. Usage: node extension.mjs FOLDER HOME
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [extensionPath, HOME] = process.argv.slice(2);
const manifest = JSON.parse(readFileSync(`${extensionPath}/manifest.json`));
const { command, args } = await getMcpConfigForManifest({ manifest, extensionPath, systemDirs: {}, userConfig: {}, pathSeparator: "/" });

const client = new Client({ name: "ci", version: "0" });
await client.connect(new StdioClientTransport({ command, args, env: { HOME } }));
const result = await client.callTool({ name: "knolo_search", arguments: { query: "carry over unused leave" } });
assert.equal(result.structuredContent.hits[0].path, "people/leave.md");
await client.close();
console.log("extension: it is valid, and answers when unpacked without execute bits");

// Starts an unpacked bundle as a host would, with what the user picked, and asks about route 12.
// Usage: node bundle.mjs FOLDER '{"exports": "/a/folder"}'
import { readFileSync } from "node:fs";
import { join, resolve, sep } from "node:path";
import { getMcpConfigForManifest } from "@anthropic-ai/mcpb";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";

const [folder, picked] = process.argv.slice(2);
const { command, args } = await getMcpConfigForManifest({
  manifest: JSON.parse(readFileSync(join(folder, "manifest.json"), "utf8")),
  extensionPath: resolve(folder),
  systemDirs: {},
  userConfig: JSON.parse(picked),
  pathSeparator: sep,
});
const client = new Client({ name: "tripseal-tests", version: "1" });
await client.connect(new StdioClientTransport({ command, args }));
await client.listTools();
let result;
do {
  result = await client.callTool({ name: "get_route_performance", arguments: { route_id: "12" } });
} while (result.content[0].text.includes("being sealed now"));
await client.close();
console.log(JSON.stringify(result));

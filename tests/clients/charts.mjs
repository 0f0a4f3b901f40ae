// Shows each answer's chart in Chromium, in both themes and on a phone, and prints what a reader would have seen.
// Usage: node charts.mjs TRIPSEAL DB '[["tool", {arguments}], ...]' [FOLDER FOR SCREENSHOTS]
import { accessSync } from "node:fs";
import { delimiter, join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { RESOURCE_MIME_TYPE, getToolUiResourceUri } from "@modelcontextprotocol/ext-apps/app-bridge";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { build } from "esbuild";
import { chromium } from "playwright-core";

const [command, db, calls, screenshots] = process.argv.slice(2);
const scale = screenshots ? 2 : 1;
const VIEWS = [["dark", "dark", 736], ["light", "light", 736], ["phone", "light", 360]];

function onPath(program) {
  const places = process.env.PATH.split(delimiter).map((folder) => resolve(folder, program));
  const exists = (path) => { try { accessSync(path); return true; } catch { return false; } };
  return places.find(exists) ?? program;
}

// Runs in the page.
function observe() {
  const all = (query) => [...document.querySelectorAll(query)];
  const luminance = (colour) => {
    const channels = colour.match(/[\d.]+/g).map((value) => value / 255);
    const [r, g, b] = channels.map((c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const root = document.documentElement;
  const paper = luminance(getComputedStyle(root).backgroundColor);
  const contrast = (element) => {
    const style = getComputedStyle(element);
    const ink = luminance(element instanceof SVGElement ? style.fill : style.color);
    const cell = element.matches("[class^=on-s]") && element.previousElementSibling;
    const ground = cell ? luminance(getComputedStyle(cell).fill) : paper;
    return (Math.max(ink, ground) + 0.05) / (Math.min(ink, ground) + 0.05);
  };
  const hasText = (element) => [...element.childNodes].some((node) => node.nodeType === 3 && node.data.trim());
  const share = (mark) => Math.round(100 * mark.getBBox().width / mark.ownerSVGElement.getBoundingClientRect().width);
  const bottom = (element) => element.getBoundingClientRect().bottom;
  return {
    text: document.body.innerText.replace(/\s+/g, " ").trim(),
    is_dark: paper < 0.1,
    least_contrast: Math.min(...all("main *:not(title)").filter(hasText).map(contrast)),
    too_wide_by: root.scrollWidth - root.clientWidth,
    spilling_rows: all("tr").filter((row) => [...row.cells].some((cell) => bottom(cell) > bottom(row) + 1)).length,
    bar_widths_pct: all(".plot rect[y]").map(share),
    mark_count: all("main svg:not(.key svg) :is(rect, circle, polyline)").length,
    bold: all("b").map((element) => element.textContent),
    elements: [...new Set(all("main *").map((element) => element.localName))],
    attributes: [...new Set(all("main *").flatMap((element) => element.getAttributeNames()))],
  };
}

const extensions = { "io.modelcontextprotocol/ui": { mimeTypes: [RESOURCE_MIME_TYPE] } };
const client = new Client({ name: "tripseal-tests", version: "1" }, { capabilities: { extensions } });
await client.connect(new StdioClientTransport({ command, args: ["serve", "--db", db] }));
const { tools } = await client.listTools();

const host = await build({ entryPoints: [fileURLToPath(new URL("host.js", import.meta.url))], bundle: true, write: false });
const browser = await chromium.launch({
  executablePath: onPath(process.env.TRIPSEAL_CHROMIUM ?? "chromium"),
  args: ["--disable-gpu", "--disable-quic", `--force-device-scale-factor=${scale}`, "--host-resolver-rules=MAP * ~NOTFOUND"],
});
const page = await browser.newPage({ deviceScaleFactor: scale });
const [requests, errors] = [[], []];
page.on("request", (request) => requests.push(request.url()));
page.on("pageerror", (error) => errors.push(error.message));
page.on("console", (message) => message.type() === "error" && errors.push(message.text()));
await page.setContent("<body style='margin: 0'>");
await page.addScriptTag({ content: host.outputFiles[0].text });

const charts = [];
for (const [name, input, onlyContent] of JSON.parse(calls)) {
  const uri = getToolUiResourceUri(tools.find((tool) => tool.name === name));
  const { contents: [resource] } = await client.readResource({ uri });
  const whole = await client.callTool({ name, arguments: input });
  const result = onlyContent ? { content: whole.content } : whole;
  await page.evaluate((shown) => window.show(shown), { html: resource.text, input, result });
  const frame = await (await page.$("iframe")).contentFrame();
  const seen = {};
  for (const [view, theme, width] of VIEWS) {
    await page.setViewportSize({ width, height: 1200 });
    await page.evaluate((theme) => window.bridge.setHostContext({ theme }), theme);
    // The page has its result and its theme, and the host has given it the height that it asked for.
    await frame.waitForFunction(([theme, width]) => {
      const main = document.querySelector("main");
      return !main.textContent.includes("Working it out") && document.documentElement.dataset.theme === theme
        && innerWidth === width && innerHeight === Math.ceil(main.getBoundingClientRect().height);
    }, [theme, width]);
    seen[view] = await frame.evaluate(observe);
    if (screenshots) await page.locator("iframe").screenshot({ path: join(screenshots, `${charts.length}-${view}.png`) });
  }
  await page.evaluate(() => window.bridge.teardownResource({}).then(() => window.bridge.close()));
  charts.push(seen);
}
await browser.close();
await client.close();
console.log(JSON.stringify({ charts, requests, errors }));

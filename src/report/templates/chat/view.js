// The page's side of MCP Apps: it greets the host, shows the chart that comes with a result, and follows the theme.
const main = document.querySelector("main");
const root = document.documentElement;
const send = (message) => parent.postMessage({ jsonrpc: "2.0", ...message }, "*");

function say(...texts) {
  const line = (textContent) => Object.assign(document.createElement("p"), { className: "note", textContent });
  main.replaceChildren(...texts.map(line));
}

// Some hosts pass on only a result's text, which is the answer as JSON, or else an error.
function inWords(result) {
  const text = result.content?.[0]?.text ?? "There is nothing to draw.";
  try {
    const { summary, caveats } = result.structuredContent ?? JSON.parse(text);
    return [summary, ...caveats];
  } catch {
    return [text];
  }
}

function show(result) {
  const chart = result._meta?.["tripseal/chart"];
  if (typeof chart === "string") {
    // The server has escaped every value in it.
    main.innerHTML = chart;
    // They lead to sections of the printed report.
    for (const link of main.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  } else {
    say(...inWords(result));
  }
}

function follow(context) {
  if (context?.theme) root.dataset.theme = context.theme;
}

function reportHeight() {
  const height = Math.ceil(main.getBoundingClientRect().height);
  send({ method: "ui/notifications/size-changed", params: { height } });
}

addEventListener("message", ({ source, data }) => {
  if (source !== parent || data?.jsonrpc !== "2.0") return;
  const { id, method, params, result } = data;
  if (method === undefined) {
    if (id !== "greeting" || !result) return;
    follow(result.hostContext);
    send({ method: "ui/notifications/initialized", params: {} });
    new ResizeObserver(reportHeight).observe(main);
  } else if (method === "ui/notifications/tool-result") {
    show(params);
  } else if (method === "ui/notifications/host-context-changed") {
    follow(params);
  } else if (method === "ui/notifications/tool-cancelled") {
    say("The question was cancelled.");
  } else if (method === "ping" || method === "ui/resource-teardown") {
    send({ id, result: {} });
  } else if (id !== undefined) {
    send({ id, error: { code: -32601, message: "This page only shows a chart." } });
  }
});

root.dataset.theme = matchMedia("(prefers-color-scheme: dark)").matches ? "dark" : "light";
send({
  id: "greeting",
  method: "ui/initialize",
  params: {
    protocolVersion: "2026-01-26",
    appInfo: { name: "tripseal", version: document.currentScript.dataset.version },
    appCapabilities: { availableDisplayModes: ["inline"] },
  },
});

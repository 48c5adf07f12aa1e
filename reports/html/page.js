// Draws only the window in view. A lane with too many slices there becomes columns, filled in proportion to its work.
const MAX_SLICES = 400, COLUMNS = 360, MAX_ARROWS = 240, MAX_CORES = 8;
const INK = "#1e293b", MUTED = "#64748b", RULE = "#e2e7ef", BAND = "#f6f8fb";
const FONT = { family: "system-ui, sans-serif", size: 12, color: MUTED };
const CONFIG = { displayModeBar: false, responsive: true, doubleClick: false, showTips: false };

const element = (id) => document.getElementById(id);
const data = JSON.parse(element("data").textContent);
const PIPES = data.laneNames.length;
const formats = [0, 1, 2, 3].map((maximumFractionDigits) => new Intl.NumberFormat("en", { maximumFractionDigits }));
const number = (value, digits = 0) => formats[digits].format(value);
const asText = (words) => words.replaceAll("&", "&amp;").replaceAll("<", "&lt;").replaceAll(">", "&gt;");

async function unpack(name, Type) {
  const bytes = Uint8Array.from(atob(data.columns[name]), (letter) => letter.charCodeAt(0));
  const stream = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"));
  return new Type(await new Response(stream).arrayBuffer());
}

const [start, kind, width, sinceSet, reads, writes] = await Promise.all([
  unpack("start", Float64Array),
  unpack("kind", Uint32Array),
  ...["width", "sinceSet", "reads", "writes"].map((name) => unpack(name, Float32Array)),
]);
const view = { cores: data.cores, from: data.window[0], to: data.window[1] };

function firstWhere(low, high, test) {
  while (low < high) {
    const middle = (low + high) >> 1;
    if (test(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

function hoverText(at, core) {
  const { name, details } = data.kinds[kind[at]];
  const time = `${number(width[at] * data.clockMhz)} cycles from ${number(start[at], 3)} µs, core ${core}`;
  return [`<b>${asText(name)}</b>`, time, ...details.map(asText)].join("<br>");
}

function addSlices(layers, first, end, core, y, top) {
  const pixel = (view.to - view.from) / 1100;
  for (let at = first; at < end; at++) {
    const one = data.kinds[kind[at]], bars = layers.bars[one.look];
    // Cut to the window, since the hover text stands at a bar's end.
    const left = Math.max(start[at], view.from), seen = Math.min(start[at] + width[at], view.to) - left;
    bars.base.push(left);
    bars.x.push(Math.max(seen - Math.min(pixel, seen / 5), pixel));
    bars.y.push(y);
    bars.hovertext.push(hoverText(at, core));
    bars.customdata.push(one.anchor);
    if (!Number.isNaN(sinceSet[at])) {
      const released = start[at] + width[at], side = Math.sign(y - top - one.from);
      layers.arrows.x.push(released - sinceSet[at], released, null);
      layers.arrows.y.push(top + one.from + side * 0.37, y - side * 0.1, null);
      layers.arrows.marker.size.push(0, 8, 0);
    }
  }
}

function addColumns(layers, first, end, y) {
  const step = (view.to - view.from) / COLUMNS;
  const filled = data.looks.map(() => new Float32Array(COLUMNS));
  for (let at = first; at < end; at++) {
    const look = data.kinds[kind[at]].look, left = (start[at] - view.from) / step, right = left + width[at] / step;
    for (let column = Math.max(Math.floor(left), 0); column < Math.min(right, COLUMNS); column++) {
      filled[look][column] += (Math.min(right, column + 1) - Math.max(left, column)) * data.looks[look].height;
    }
  }
  const edge = filled[0].map((_, column) => -filled.reduce((sum, heights) => sum + heights[column], 0) / 2);
  filled.forEach((heights, look) => {
    if (!heights.some(Boolean)) return;
    const outline = () => [...edge].flatMap((offset) => [y + offset, y + offset]);
    const times = [...edge].flatMap((_, column) => [view.from + column * step, view.from + (column + 1) * step]);
    const upper = outline();
    heights.forEach((height, column) => (edge[column] += height));
    layers.columns.push({
      x: [...times, ...times.toReversed()], y: [...upper, ...outline().reverse()],
      mode: "none", fill: "toself", fillcolor: data.looks[look].colour, hoverinfo: "skip",
    });
  });
}

function bandwidth() {
  const step = data.span / reads.length;
  const first = Math.floor(view.from / step), end = Math.min(Math.ceil(view.to / step), reads.length);
  const stride = Math.ceil((end - first) / COLUMNS);
  const starts = Array.from({ length: Math.ceil((end - first) / stride) }, (_, at) => first + at * stride);
  const mean = (values) => values.reduce((sum, value) => sum + value, 0) / values.length;
  const area = (name, values, fillcolor) => {
    const y = starts.map((at) => mean(values.subarray(at, at + stride)));
    return {
      name, fillcolor, x: [...starts.map((at) => at * step), view.to], y: [...y, y.at(-1)], yaxis: "y2",
      stackgroup: "gm", line: { width: 0, shape: "hv" }, hovertemplate: `%{y:,.0f} GB/s ${name}<extra></extra>`,
    };
  };
  return [area("read", reads, "#7c93c4"), area("written", writes, "#c5d0e6")];
}

function draw() {
  const layers = {
    bars: data.looks.map((look) => ({
      type: "bar", orientation: "h", name: look.label, width: look.height, hoverinfo: "text",
      marker: { color: look.colour, line: { width: 0 } }, base: [], x: [], y: [], hovertext: [], customdata: [],
    })),
    columns: [],
    arrows: {
      name: "arrows", mode: "lines+markers", hoverinfo: "skip", x: [], y: [], line: { color: INK, width: 0.8 },
      marker: { symbol: "arrow", angleref: "previous", color: INK, size: [], line: { width: 0 }, opacity: 1 },
    },
  };
  const tickvals = [], ticktext = [], shapes = [];
  view.cores.forEach((core, place) => {
    const top = place * (PIPES + 1);
    tickvals.push(top - 0.85);
    ticktext.push(`<b>Core ${core}</b>`);
    data.laneNames.forEach((name, pipe) => {
      const y = top + pipe, [low, high] = data.laneStarts.slice(core * PIPES + pipe);
      const first = firstWhere(low, high, (at) => start[at] + width[at] >= view.from);
      const end = firstWhere(first, high, (at) => start[at] > view.to);
      if (end - first > MAX_SLICES / Math.sqrt(view.cores.length)) addColumns(layers, first, end, y);
      else addSlices(layers, first, end, core, y, top);
      tickvals.push(y);
      ticktext.push(name);
      shapes.push({ xref: "paper", x0: 0, x1: 1, y0: y - 0.46, y1: y + 0.46, fillcolor: BAND, line: { width: 0 }, layer: "below" });
    });
  });
  layers.arrows.visible = element("arrows").checked && layers.arrows.x.length <= MAX_ARROWS * 3;

  const areas = bandwidth();
  const peak = Math.max(1, ...areas[0].y.map((read, at) => read + areas[1].y[at]));
  const showLimit = data.gmLimit < peak * 3;
  shapes.push({
    type: "line", visible: showLimit, xref: "paper", yref: "y2", x0: 0, x1: 1, y0: data.gmLimit, y1: data.gmLimit,
    line: { color: INK, width: 1, dash: "dot" },
    label: { text: "GM alone, without L2", textposition: "end", yanchor: "bottom", font: { size: 11, color: INK } },
  });
  const rows = view.cores.length * (PIPES + 1), plotHeight = rows * (view.cores.length > 3 ? 20 : 30) + 130;
  const layout = {
    height: plotHeight + 50, margin: { l: 96, r: 4, t: 4, b: 46 }, font: FONT, shapes,
    showlegend: false, barmode: "overlay", hovermode: "closest", dragmode: "zoom",
    hoverlabel: { align: "left", bgcolor: "white", bordercolor: MUTED, font: { ...FONT, color: INK } },
    xaxis: {
      range: [view.from, view.to], anchor: "y2", gridcolor: RULE, zeroline: false, exponentformat: "none",
      title: { text: "time from the start of the cores (µs)", font: FONT },
    },
    yaxis: {
      domain: [130 / plotHeight, 1], range: [rows - 1.5, -1.3], fixedrange: true, tickvals, ticktext,
      tickfont: { color: INK }, ticklabelstandoff: 8, showgrid: false, zeroline: false,
    },
    yaxis2: {
      domain: [0, 110 / plotHeight], range: [0, Math.max(peak, showLimit ? data.gmLimit : 0) * 1.2], fixedrange: true,
      title: { text: "GM, GB/s", font: FONT }, nticks: 4, gridcolor: RULE, zeroline: false, exponentformat: "none",
    },
  };
  element("cores").value = view.cores.join(", ");
  element("cores").setCustomValidity("");
  element("viewport").style.left = `${(100 * view.from) / data.span}%`;
  element("viewport").style.width = `${(100 * (view.to - view.from)) / data.span}%`;
  return Plotly.react("timeline", [...layers.bars, ...layers.columns, layers.arrows, ...areas], layout, CONFIG);
}

function show(centre, length) {
  length = Math.min(Math.max(length, 4 / data.clockMhz), data.span);
  view.from = Math.min(Math.max(centre - length / 2, 0), data.span - length);
  view.to = view.from + length;
  draw();
}

function parseCores(words) {
  const cores = words.split(/[\s,]+/).filter(Boolean).flatMap((word) => {
    const [, first, last = first] = word.match(/^(\d+)(?:-(\d+))?$/) ?? [];
    return +first <= +last && +last < data.coreCount ? Array.from({ length: last - first + 1 }, (_, at) => +first + at) : NaN;
  });
  return cores.length && cores.length <= MAX_CORES && !cores.includes(NaN) ? [...new Set(cores)] : null;
}

function drawRoofline({ intensity, gops, peak_gops: peak, slopes_gbps: slopes }) {
  const ridges = Object.values(slopes).map((gbps) => peak / gbps);
  const low = Math.min(intensity, ...ridges) / 8, high = Math.max(intensity, ...ridges) * 8;
  const roofs = Object.entries(slopes).map(([name, gbps], at) => ({
    name: `${name}, ${number(gbps)} GB/s`, x: [low, peak / gbps], y: [low * gbps, peak], mode: "lines",
    line: { color: ["#2f6fdb", "#22a387"][at], width: 2 }, hoverinfo: "name",
  }));
  const flat = {
    name: `Vector peak, ${number(peak)} Gop/s`, x: [Math.min(...ridges), high], y: [peak, peak], mode: "lines",
    line: { color: INK, width: 2 }, hoverinfo: "name",
  };
  const point = {
    text: [`this run, ${number(gops, 1)} Gop/s`], x: [intensity], y: [gops], mode: "markers+text", showlegend: false,
    textposition: "middle right", textfont: { color: INK }, cliponaxis: false,
    marker: { color: "#f08c2e", size: 12 }, hovertemplate: "%{x:.3g} op/B, %{y:,.1f} Gop/s<extra></extra>",
  };
  const tickvals = Array.from({ length: 14 }, (_, power) => [1, 3].map((digit) => +`${digit}e${power - 6}`)).flat();
  const axis = (text) => ({ type: "log", title: { text, font: FONT }, gridcolor: RULE, tickvals, tickformat: ",~r" });
  const layout = {
    height: 290, margin: { l: 66, r: 8, t: 4, b: 44 }, font: FONT, dragmode: false, hoverlabel: { namelength: -1 },
    xaxis: axis("operations per byte copied"), yaxis: axis("Gop/s"),
    legend: { orientation: "h", x: 0, y: 1, yanchor: "bottom", font: { size: 11 } },
  };
  return Plotly.newPlot("roofline", [flat, ...roofs, point], layout, CONFIG);
}

await draw();
if (data.roofline) await drawRoofline(data.roofline);

const centre = () => (view.from + view.to) / 2, length = () => view.to - view.from;
const timeline = element("timeline");
timeline.on("plotly_relayout", (change) => {
  const [from, to] = timeline.layout.xaxis.range;
  if (Object.keys(change).some((key) => key.startsWith("xaxis.range"))) show((from + to) / 2, to - from);
});
timeline.on("plotly_doubleclick", () => show(0, data.span));
timeline.on("plotly_click", ({ points: [{ customdata: anchor }] }) => {
  if (anchor && element(anchor)) location.hash = anchor;
});
element("whole").onclick = () => show(0, data.span);
element("zoom-in").onclick = () => show(centre(), length() / 3);
element("zoom-out").onclick = () => show(centre(), length() * 3);
element("arrows").onchange = draw;
element("cores").onchange = ({ target }) => {
  const cores = parseCores(target.value);
  if (cores) {
    view.cores = cores;
    draw();
  } else {
    target.setCustomValidity(`Give up to ${MAX_CORES} cores from 0 to ${data.coreCount - 1}`);
    target.reportValidity();
  }
};
element("overview").onclick = ({ clientX, clientY, currentTarget }) => {
  const box = currentTarget.getBoundingClientRect();
  const core = Math.min(Math.max(Math.floor(((clientY - box.top) / box.height) * data.coreCount), 0), data.coreCount - 1);
  if (!view.cores.includes(core)) view.cores = [...view.cores.slice(0, Math.max(view.cores.length - 1, 1)), core];
  show(((clientX - box.left) / box.width) * data.span, length());
};
document.body.dataset.ready = "true";

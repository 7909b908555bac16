function drawChart(element, figure) {
  const axis = { automargin: true, fixedrange: true, gridcolor: "#eceff3", zeroline: false };
  const layout = {
    height: 330,
    showlegend: false,
    hovermode: "closest",
    margin: { l: 10, r: 14, t: 10, b: 10 },
    font: { family: getComputedStyle(document.body).fontFamily, size: 13, color: "#1c2530" },
    legend: { orientation: "h", y: 1, yanchor: "bottom", traceorder: "normal" },
    ...figure.layout,
    xaxis: { ...axis, ...figure.layout.xaxis },
    yaxis: { ...axis, ...figure.layout.yaxis },
  };
  const search = element.parentElement.querySelector("input[type=search]");
  const config = { responsive: true, displayModeBar: false, showTips: false };
  Plotly.newPlot(element, figure.data, layout, config).then(() => {
    // A view box lets the drawing shrink to the width of a printed page.
    const fit = () => element.querySelectorAll(".main-svg").forEach((svg) =>
      svg.setAttribute("viewBox", `0 0 ${svg.getAttribute("width")} ${svg.getAttribute("height")}`));
    element.on("plotly_afterplot", fit);
    fit();
  });
  if (search) search.oninput = () => findNodes(element, search, figure.layout.annotations.slice(0, 9));
}

function findNodes(element, search, usualLabels) {
  const wanted = search.value.trim().toLowerCase();
  const labels = [];
  const selected = element.data.map((trace) => {
    if (!wanted || !trace.customdata) return null;
    const points = trace.customdata.flatMap((name, point) => (name.toLowerCase().includes(wanted) ? [point] : []));
    for (const point of points) labels.push({ x: trace.x[point], y: trace.y[point], text: trace.customdata[point], bgcolor: "white", ay: -28, ax: 0 });
    return points;
  });
  search.nextElementSibling.textContent = wanted ? `${labels.length} found` : "";
  Plotly.update(element, { selectedpoints: selected }, { annotations: wanted ? labels.slice(0, 12) : usualLabels });
}

// Plotly takes every touch on a chart for a drag, and so keeps the page from scrolling. No chart here can be dragged.
// Without the touch, Plotly still gets the mouse events that a browser sends for a tap.
if (!window.dubioCharts) {
  window.dubioCharts = true;
  const keepFromPlotly = (event) => event.target.closest?.(".js-plotly-plot") && event.stopPropagation();
  addEventListener("touchstart", keepFromPlotly, { capture: true, passive: true });
}

// Brings to life whichever parts the page has.

const data = readData();
const cursor = new Cursor(data.times, data.opening);
startControls(cursor);
startTables(cursor);
for (const timeline of all(".timeline")) startLanes(timeline, cursor);
for (const element of all(".footage")) startFootage(element, data.footage, data.figure.joints, cursor);
for (const element of all(".figure")) startFigure(element, data.figure, cursor);
for (const element of all(".plan .person")) startPlan(element, data.figure, cursor);
startCharts(data.charts, cursor);

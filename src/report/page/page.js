/* Lays the page out, and keeps its parts at one time. */

/** @param {string} name @param {number} fallback @returns {number} */
function fragmentNumber(name, fallback) {
    const value = parseFloat(new URLSearchParams(location.hash.slice(1)).get(name) ?? "");
    return Number.isFinite(value) ? value : fallback;
}

/** @param {Element} parent @param {Table} table @returns {void} */
function addTable(parent, table) {
    addElement(parent, "h2", "", table.title);
    const element = addElement(parent, "table"), header = addElement(element, "tr");
    for (const cell of table.header.split("\t")) addElement(header, "th", "", cell);
    for (const {cells, failed} of table.rows) {
        const row = addElement(element, "tr", failed ? "failed" : "");
        for (const cell of cells.split("\t")) addElement(row, "td", "", cell);
    }
}

class Transport {
    /** @param {Element} parent @param {(time: number) => void} show */
    constructor(parent, show) {
        const bar = addElement(parent, "div", "controls");
        this.show = show;
        this.time = 0;
        this.animation = 0;
        this.button = addElement(bar, "button", "", "Play");
        this.speed = addElement(bar, "select");
        for (const speed of [1, 0.5, 0.25, 0.1]) addElement(this.speed, "option", "", `${speed}×`);
        this.speed.ariaLabel = "Speed";
        this.slider = Object.assign(addElement(bar, "input"), {type: "range", max: report.duration, step: "any", ariaLabel: "Time"});
        this.clock = addElement(bar, "output");
        this.button.onclick = () => this.setPlaying(!this.animation);
        this.slider.oninput = () => this.seek(this.slider.valueAsNumber);
        document.onkeydown = (event) => {
            const direction = Number(event.key === "ArrowRight") - Number(event.key === "ArrowLeft");
            if (direction) this.seek(this.time + direction / 30);
            else if (event.key === " " && event.target === document.body) this.setPlaying(!this.animation);
            else return;
            event.preventDefault();
        };
    }

    /** @param {number} time @returns {void} */
    moveTo(time) {
        this.time = Math.max(0, Math.min(report.duration, time));
        this.slider.valueAsNumber = this.time;
        this.clock.textContent = `${this.time.toFixed(2)} s`;
        this.show(this.time);
    }

    /** @param {number} time @returns {void} */
    seek(time) {
        this.setPlaying(false);
        this.moveTo(time);
    }

    /** @param {boolean} playing @returns {void} */
    setPlaying(playing) {
        cancelAnimationFrame(this.animation);
        this.button.textContent = playing ? "Pause" : "Play";
        let before = performance.now();
        /** @param {number} now @returns {void} */
        const advance = (now) => {
            this.moveTo((this.time + (now - before) / 1000 * parseFloat(this.speed.value)) % (report.duration || 1));
            before = now;
            this.animation = requestAnimationFrame(advance);
        };
        this.animation = playing ? requestAnimationFrame(advance) : 0;
    }
}

/** @returns {void} */
function buildPage() {
    const body = document.body;
    document.title = report.title;
    addElement(body, "h1", "", report.title);
    addElement(body, "p", "", report.subtitle);
    const failures = addElement(body, "div", "failures");
    const orbit = {yaw: fragmentNumber("yaw", 30), pitch: fragmentNumber("pitch", 14), distance: fragmentNumber("distance", 0)};
    const replay = report.panels.length ? Replay.create(body, orbit) : null;
    /** @type {Chart[]} */
    const charts = [];
    const transport = new Transport(body, (time) => [replay, ...charts].forEach((part) => part?.show(time)));
    /** @type {Seek} */
    const seek = (time) => transport.seek(time);
    for (const {time, text} of report.failures) addElement(failures, "button", "", text).onclick = () => seek(time);
    if (report.spans.length) charts.push(addTimeline(body, seek));
    for (const table of report.tables) addTable(body, table);
    for (const plot of report.plots) charts.push(addPlot(body, plot, seek));
    transport.moveTo(fragmentNumber("t", 0));
    window.onhashchange = () => seek(fragmentNumber("t", 0));
    new ResizeObserver(() => {
        for (const chart of charts) chart.draw();
        transport.moveTo(transport.time);
    }).observe(body);
}

buildPage();

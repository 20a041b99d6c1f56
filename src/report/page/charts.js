/* The span timeline and the plots, which share one time axis. */
/* exported addTimeline, addPlot */

const LABEL_WIDTH = 84;
const ROW_HEIGHT = 20;
const AXIS_HEIGHT = 18;
const PLOT_HEIGHT = 110;
const FAINT_INK = "#66717f";
const RULE_INK = "#e4e8ed";
const FAILED_INK = "#c23030";

/**
 * @typedef {{draw: () => void, show: (time: number) => void}} Chart
 * @typedef {(time: number) => void} Seek
 */

/** Round values that cover a range. @param {number} low @param {number} high @param {number} most @returns {number[]} */
function ticks(low, high, most) {
    const rough = (high - low || 1) / most, power = 10 ** Math.floor(Math.log10(rough));
    const step = power * ([1, 2, 5].find((factor) => factor * power >= rough) ?? 10), values = [];
    for (let i = Math.ceil(low / step); i * step <= high; i++) values.push(Number((i * step).toPrecision(6)));
    return values;
}

/** @param {Element} heading @param {number} colour @param {string} name @returns {HTMLElement} a place for a value */
function addLegend(heading, colour, name) {
    const entry = addElement(heading, "span", "legend");
    addElement(entry, "i").style.background = cssColour(colour);
    addElement(entry, "span", "", name + " ");
    return addElement(entry, "span");
}

class TimeCanvas {
    /** @param {Element} parent @param {number} height @param {Seek} seek */
    constructor(parent, height, seek) {
        const frame = addElement(parent, "div", "chart");
        this.height = height;
        this.canvas = addElement(frame, "canvas");
        this.canvas.style.height = `${height + AXIS_HEIGHT}px`;
        this.cursor = addElement(frame, "div", "cursor");
        this.pen = /** @type {CanvasRenderingContext2D} */ (this.canvas.getContext("2d"));
        this.canvas.onpointerdown = this.canvas.onpointermove = (event) => {
            if (event.buttons) seek(this.timeAt(event.offsetX));
        };
    }

    /** @param {number} time @returns {number} */
    x(time) {
        return LABEL_WIDTH + (this.canvas.clientWidth - LABEL_WIDTH - 1) * time / (report.duration || 1);
    }

    /** @param {number} x @returns {number} */
    timeAt(x) {
        return (x - LABEL_WIDTH) / (this.x(1) - LABEL_WIDTH);
    }

    /** Empties the canvas and draws the time axis. @returns {void} */
    clear() {
        const {canvas, pen} = this;
        canvas.width = canvas.clientWidth * devicePixelRatio;
        canvas.height = canvas.clientHeight * devicePixelRatio;
        pen.scale(devicePixelRatio, devicePixelRatio);
        pen.font = "12px system-ui, sans-serif";
        pen.textBaseline = "middle";
        for (const time of ticks(0, report.duration, 12)) {
            pen.fillStyle = RULE_INK;
            pen.fillRect(this.x(time), 0, 1, this.height);
            pen.fillStyle = FAINT_INK;
            pen.fillText(`${time} s`, this.x(time) - 3, this.height + AXIS_HEIGHT / 2);
        }
    }

    /** @param {string} text @param {number} y @returns {void} */
    label(text, y) {
        this.pen.fillStyle = FAINT_INK;
        this.pen.textAlign = "right";
        this.pen.fillText(text, LABEL_WIDTH - 8, y, LABEL_WIDTH - 8);
    }

    /** @param {Span} span @param {number} top @param {number} height @returns {void} */
    bar({start, end, colour, failed}, top, height) {
        this.pen.fillStyle = cssColour(colour);
        this.pen.strokeStyle = FAILED_INK;
        this.pen.lineWidth = 3;
        for (const [from, to] of start <= end ? [[start, end]] : [[start, report.duration], [0, end]]) {
            const width = Math.max(1, this.x(to) - this.x(from));
            this.pen.fillRect(this.x(from), top, width, height);
            if (failed) this.pen.strokeRect(this.x(from), top, width, height);
        }
    }

    /** @param {number} time @returns {void} */
    moveCursor(time) {
        this.cursor.style.left = `${this.x(time)}px`;
    }
}

/** @param {Element} parent @param {Seek} seek @returns {Chart} */
function addTimeline(parent, seek) {
    const rows = [...new Set(report.spans.map((span) => span.row))].sort();
    const heading = addElement(parent, "h2", "", "Timeline");
    for (const [kind, colour] of new Map(report.spans.map((span) => [span.kind, span.colour])))
        addLegend(heading, colour, kind);
    const chart = new TimeCanvas(parent, rows.length * ROW_HEIGHT, seek);
    chart.canvas.onmousemove = (event) => {
        const row = rows[Math.floor(event.offsetY / ROW_HEIGHT)], time = chart.timeAt(event.offsetX);
        const span = report.spans.find((each) => each.row === row && isWithin(each, time));
        chart.canvas.title = span ? span.detail || `${row} ${span.kind}` : "";
    };
    return {
        show: (time) => chart.moveCursor(time),
        draw() {
            chart.clear();
            rows.forEach((row, i) => chart.label(row, (i + 0.5) * ROW_HEIGHT));
            for (const span of report.spans) chart.bar(span, rows.indexOf(span.row) * ROW_HEIGHT + 3, ROW_HEIGHT - 6);
        },
    };
}

/** @param {Element} parent @param {Plot} plot @param {Seek} seek @returns {Chart} */
function addPlot(parent, plot, seek) {
    const heading = addElement(parent, "h2", "", plot.unit ? `${plot.title} (${plot.unit})` : plot.title);
    const lines = plot.series.map((series) => ({
        series,
        readout: addLegend(heading, series.colour, series.name),
        values: decodeValues(series.values, 1).map((value) => value === series.gap ? NaN : value * series.unit),
    }));
    const finite = lines.flatMap((line) => line.values).filter(Number.isFinite);
    const low = finite.reduce((a, b) => Math.min(a, b), 0), high = finite.reduce((a, b) => Math.max(a, b), low + 1e-6);
    const chart = new TimeCanvas(parent, PLOT_HEIGHT, seek), pen = chart.pen;
    /** @param {number} value @returns {number} */
    const y = (value) => 7 + (PLOT_HEIGHT - 9) * (high - value) / (high - low);
    return {
        show(time) {
            chart.moveCursor(time);
            for (const {series, readout, values} of lines) {
                const value = values[Math.min(values.length - 1, Math.round(time / series.step))];
                readout.textContent = Number.isNaN(value) ? "" : String(Number(value.toPrecision(3)));
            }
        },
        draw() {
            chart.clear();
            pen.globalAlpha = 0.22;
            for (const span of report.spans) if (span.row === plot.row) chart.bar(span, 0, PLOT_HEIGHT);
            pen.globalAlpha = 1;
            for (const value of ticks(low, high, 4)) chart.label(String(value), y(value));
            pen.lineWidth = 1.25;
            for (const {series, values} of lines) {
                pen.strokeStyle = cssColour(series.colour);
                pen.beginPath();
                values.forEach((value, i) =>
                    pen[Number.isNaN(values[i - 1]) ? "moveTo" : "lineTo"](chart.x(i * series.step), y(value)));
                pen.stroke();
            }
        },
    };
}

"use strict";
/* The report's data, as report.c writes it. The page's files are joined into one script. */
/* exported report, decodeValues, decodeTrack, poseAt, isWithin, cssColour, addElement */

/**
 * @typedef {{kind: string, radius: number, length: number, size: number[], triangles: string, colour: number,
 *            opacity: number, followed: boolean, underSkin: boolean, step: number, poses: string}} Shape
 * @typedef {{vertices: string, indices: string, joints: string[], step: number, colour: number}} SkinData
 * @typedef {{position: number[], colour: number, start: number, end: number}} Marker
 * @typedef {{title: string, grid: boolean, shapes: Shape[], skins: SkinData[], markers: Marker[]}} Panel
 * @typedef {{row: string, kind: string, colour: number, start: number, end: number, failed: boolean,
 *            detail: string}} Span
 * @typedef {{name: string, colour: number, step: number, unit: number, gap: number, values: string}} Series
 * @typedef {{title: string, unit: string, row: string, series: Series[]}} Plot
 * @typedef {{title: string, header: string, rows: {cells: string, failed: boolean}[]}} Table
 * @typedef {{title: string, subtitle: string, duration: number, panels: Panel[], spans: Span[], plots: Plot[],
 *            tables: Table[], failures: {time: number, text: string}[]}} ReportData
 * @typedef {{step: number, values: number[]}} Track
 * @typedef {{position: number[], rotation: number[]}} Pose
 */

/** @type {ReportData} */
const report = JSON.parse(document.getElementById("report")?.textContent ?? "");

const POSITION_UNIT_M = 0.0005;
const POSE_CHANNELS = 7;
const DIGITS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

/** @param {string} text @param {number} channels @returns {number[]} */
function decodeValues(text, channels) {
    /** @type {number[]} */
    const values = [];
    let bits = 0, weight = 1;
    for (const character of text) {
        const digit = DIGITS.indexOf(character);
        bits += (digit % 32) * weight;
        weight *= 32;
        if (digit >= 32) continue;
        values.push((values[values.length - channels] ?? 0) + (bits % 2 ? -(bits + 1) / 2 : bits / 2));
        bits = 0;
        weight = 1;
    }
    return values;
}

/** @param {Shape} shape @returns {Track} */
function decodeTrack(shape) {
    return {step: shape.step, values: decodeValues(shape.poses, POSE_CHANNELS)};
}

/** @param {Track} track @param {number} time @returns {Pose} */
function poseAt({step, values}, time) {
    const last = values.length / POSE_CHANNELS - 1, place = Math.min(time / step, last);
    const before = Math.floor(place), after = Math.min(before + 1, last), share = place - before;
    /** @param {number} channel @returns {number} */
    const blend = (channel) =>
        values[before * POSE_CHANNELS + channel] * (1 - share) + values[after * POSE_CHANNELS + channel] * share;
    const rotation = [3, 4, 5, 6].map(blend), length = Math.hypot(...rotation);
    return {
        position: [0, 1, 2].map((channel) => blend(channel) * POSITION_UNIT_M),
        rotation: rotation.map((part) => part / length),
    };
}

/** @param {{start: number, end: number}} span @param {number} time @returns {boolean} */
function isWithin({start, end}, time) {
    return start <= end ? time >= start && time <= end : time >= start || time <= end;
}

/** @param {number} colour @returns {string} */
function cssColour(colour) {
    return "#" + colour.toString(16).padStart(6, "0");
}

/**
 * The only way that text enters the page, so that no name is ever read as markup.
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Element} parent @param {Tag} tag @param {string} [className] @param {string} [text]
 * @returns {HTMLElementTagNameMap[Tag]}
 */
function addElement(parent, tag, className = "", text = "") {
    const element = document.createElement(tag);
    element.className = className;
    element.textContent = text;
    return parent.appendChild(element);
}

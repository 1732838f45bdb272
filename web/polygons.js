// Polygon tiles on the ground: colours by a property, outlines, and a feature's properties on a click.

import { addOutlines } from "./polygon_outlines.js";

/**
 * What tileset.json says of a property: the range of a number, or the most common other values.
 * @typedef {{name: string, count: number, minimum?: number, maximum?: number, distinct?: number, common?: string[]}} Property
 * @typedef {{colourOf: (value: unknown) => string, legend: [colour: string, label: string][]}} Scheme
 */

const classColours = ["#1f77b4", "#e8731a", "#1a8a3a", "#d62728", "#8d5bc4", "#f2c500", "#e362b8", "#12b5c9", "#8c564b", "#9ccc2e"];
/** Blue woods would read as lakes. @type {[RegExp, string][]} */
const expectedColours = [
  [/^(water|lake|reservoir|river)$/i, classColours[0]],
  [/^(forest|wood)$/i, classColours[2]],
];
const rampColours = ["#fde725", "#7ad151", "#22a884", "#2a788e", "#414487", "#440154"];
const plainColour = classColours[1];
const otherColour = "#666666";
const opacity = 0.65;

/**
 * Strings among the children become text, never markup.
 * @param {string} tag @param {object} properties @param {(Node | string)[]} children
 */
function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

/** @param {number} minimum @param {number} maximum @returns {Scheme} */
function rampScheme(minimum, maximum) {
  const step = (maximum - minimum) / rampColours.length;
  const label = (/** @type {number} */ steps) => String(Number((minimum + steps * step).toPrecision(4)));
  return {
    colourOf: (value) =>
      typeof value === "number"
        ? rampColours[Cesium.Math.clamp(Math.floor((value - minimum) / step) || 0, 0, rampColours.length - 1)]
        : otherColour,
    legend: step > 0 ? rampColours.map((colour, i) => [colour, `${label(i)} to ${label(i + 1)}`]) : [[rampColours[0], label(0)]],
  };
}

/** @param {Property} property @returns {Scheme} */
function classScheme({ common = [], distinct = 0, count }) {
  // Values that are nearly all different, such as names, only tell neighbours apart.
  if (distinct > 3 * classColours.length && distinct > Math.min(count / 2, 500)) {
    const hash = (/** @type {string} */ text) => [...text].reduce((sum, c) => (31 * sum + c.charCodeAt(0)) >>> 0, 0);
    return { colourOf: (value) => classColours[hash(String(value)) % classColours.length], legend: [] };
  }
  const shown = common.slice(0, classColours.length);
  const palette = [...classColours];
  for (const [names, colour] of expectedColours) {
    const [wanted, holder] = [shown.findIndex((value) => names.test(value)), palette.indexOf(colour)];
    if (wanted >= 0) [palette[wanted], palette[holder]] = [colour, palette[wanted]];
  }
  const colours = new Map(shown.map((value, i) => [value, palette[i]]));
  /** @type {Scheme["legend"]} */
  const legend = [...colours].map(([value, colour]) => [colour, value]);
  if (distinct > colours.size) legend.push([otherColour, "other"]);
  return { colourOf: (value) => (value === null ? otherColour : (colours.get(String(value)) ?? otherColour)), legend };
}

/** @param {Property | undefined} property @returns {Scheme} */
function schemeFor(property) {
  if (!property) return { colourOf: () => plainColour, legend: [] };
  const { minimum, maximum } = property;
  return minimum !== undefined && maximum !== undefined ? rampScheme(minimum, maximum) : classScheme(property);
}

/** The position of the property that most features have, of those that look like classes. @param {Property[]} properties */
function likeliestClass(properties) {
  const score = (/** @type {Property} */ { distinct = 0, count }) => (distinct > 1 && distinct <= Math.min(50, count) ? count : 0);
  const scores = properties.map(score);
  return scores.indexOf(Math.max(1, ...scores));
}

/** @param {import("cesium").Cesium3DTileset} tileset @param {Property | undefined} property @param {Scheme} scheme */
function applyScheme(tileset, property, scheme) {
  const colours = new Map(
    [...classColours, ...rampColours, otherColour].map((css) => [css, Cesium.Color.fromCssColorString(css).withAlpha(opacity)]),
  );
  // A function, since the styling language would take a property's name for code.
  /** @param {import("cesium").Cesium3DTileFeature} feature @param {import("cesium").Color} result */
  const evaluateColor = (feature, result) =>
    colours.get(scheme.colourOf(property && feature.getProperty(property.name)))?.clone(result);
  const style = new Cesium.Cesium3DTileStyle();
  style.color = /** @type {any} */ ({ evaluate: evaluateColor, evaluateColor });
  tileset.style = style;
}

/** @param {import("cesium").Cesium3DTileset} tileset @param {import("cesium").Scene} scene */
function colourControls(tileset, scene) {
  /** @type {Property[]} */
  const properties = tileset.extras?.properties ?? [];
  const names = ["nothing", ...properties.map(({ name }) => name)];
  const select = document.createElement("select");
  select.id = "polygon-colour";
  select.append(...names.map((name) => element("option", {}, name)));
  select.style.maxWidth = "100%";
  select.selectedIndex = likeliestClass(properties) + 1;
  const legend = element("div", { id: "polygon-legend" });
  const update = () => {
    const property = properties[select.selectedIndex - 1];
    const scheme = schemeFor(property);
    applyScheme(tileset, property, scheme);
    const rows = scheme.legend.map(([colour, label]) => {
      const swatch = element("span", {}, "■ ");
      swatch.style.color = colour;
      return element("div", {}, swatch, label);
    });
    legend.replaceChildren(...rows);
    scene.requestRender();
  };
  select.addEventListener("change", update);
  update();
  return [element("label", {}, "Colour by ", select), legend];
}

/** @param {import("cesium").Cesium3DTileset} tileset @param {import("cesium").Scene} scene */
function propertyTable(tileset, scene) {
  const table = element("table", { id: "polygon-properties" });
  const show = (/** @type {{position: import("cesium").Cartesian2}} */ { position }) => {
    const picked = scene.pick(position, 1, 1);
    table.replaceChildren();
    if (!(picked instanceof Cesium.Cesium3DTileFeature) || picked.tileset !== tileset) return;
    for (const name of picked.getPropertyIds()) {
      const value = picked.getProperty(name) ?? undefined;
      if (value === undefined) continue;
      const heading = element("th", {}, name);
      heading.style.cssText = "text-align: left; vertical-align: top; overflow-wrap: normal";
      table.append(element("tr", {}, heading, element("td", {}, typeof value === "object" ? JSON.stringify(value) : String(value))));
    }
    if (!table.hasChildNodes()) table.append(element("tr", {}, element("td", {}, "A polygon with no properties")));
    table.scrollIntoView({ block: "nearest" });
  };
  new Cesium.ScreenSpaceEventHandler(scene.canvas).setInputAction(show, Cesium.ScreenSpaceEventType.LEFT_CLICK);
  return table;
}

/**
 * Adds the polygons to the scene, and their controls to the panel.
 * @param {import("cesium").CesiumWidget} widget @param {string} url of tileset.json @param {HTMLElement} panel
 */
export async function showPolygons({ scene }, url, panel) {
  // With these, CesiumJS would coarsen distant tiles further than their errors allow for.
  const tileset = await Cesium.Cesium3DTileset.fromUrl(url, { dynamicScreenSpaceError: false, foveatedScreenSpaceError: false });
  scene.primitives.add(tileset);
  const outlines = addOutlines(scene, tileset);

  /** @param {string} id @param {string} label @param {boolean} checked @param {(on: boolean) => void} set */
  const toggle = (id, label, checked, set) => {
    const box = Object.assign(document.createElement("input"), { id, type: "checkbox", checked });
    box.addEventListener("change", () => {
      set(box.checked);
      scene.requestRender();
    });
    return element("label", {}, box, ` ${label}`);
  };
  panel.append(
    toggle("polygons", "Polygons", true, (on) => (tileset.show = on)),
    toggle("polygon-outlines", "Outlines", false, (on) => (outlines.show = on)),
    ...colourControls(tileset, scene),
    propertyTable(tileset, scene),
  );
  return tileset;
}

// Shows the values after any step, on the board or in a table.
/* exported drawScene */

/** @typedef {"given" | "chosen" | "forced" | "implied" | "undone"} Role */
/** @typedef {Assignment & {role: Role, isChanged: boolean}} VisibleValue */

const scene = getElement("#scene", HTMLElement);

/**
 * The values to show after `step`. Givens are visible at every step, and never change.
 * @param {number} step
 */
function getVisibleValues(step) {
  const { node: currentNode, undoneNode, explanation } = states[step];
  /** @type {VisibleValue[]} */
  const values = Array.from(givens, (given) => ({ ...given, role: "given", isChanged: false }));
  /** @type {(assignment: Assignment | undefined, role: Role, isChanged: boolean) => void} */
  const addValue = (assignment, role, isChanged) => {
    if (assignment && !isGiven(assignment)) values.push({ ...assignment, role, isChanged });
  };
  for (const node of getPath(currentNode)) {
    addValue(node.assignment, "chosen", node.createdAt === step || (node === currentNode && Boolean(explanation)));
    if (node.forcedAt <= step) node.forced.forEach((forced) => addValue(forced, "forced", node.forcedAt === step));
  }
  if (undoneNode) [undoneNode.assignment, ...undoneNode.forced].forEach((undone) => addValue(undone, "undone", true));
  explanation?.implied.forEach((implied) => addValue(implied, "implied", false));
  return values;
}

/** @returns {(step: number) => void} A function that updates the table. */
function createTable() {
  const table = scene.appendChild(document.createElement("table"));
  const rows = data.rowNames.map((name) => {
    const row = table.insertRow();
    row.appendChild(document.createElement("th")).textContent = labels[name];
    row.insertCell();
    return row;
  });
  if (rows.length < data.variableCount) {
    table.createCaption().textContent = `These are the first ${rows.length} of ${data.variableCount} variables.`;
  }
  return (step) => {
    const values = new Map(getVisibleValues(step).map((value) => [value.variable, value]));
    const failedVariable = states[step].explanation?.variable;
    rows.forEach((row, variable) => {
      const { value = "", role, isChanged } = values.get(variable) ?? {};
      const classes = [role, isChanged && "changed", variable === failedVariable && "conflict"];
      const className = classes.filter(Boolean).join(" ");
      if (row.className !== className) row.className = className;
      if (row.cells[1].textContent !== value) row.cells[1].textContent = value;
    });
    const activeRow = table.querySelector(".conflict") ?? table.querySelector(".changed");
    if (activeRow instanceof HTMLElement) {
      const top = activeRow.offsetTop - scene.scrollTop;
      if (top < 0 || top + activeRow.offsetHeight > scene.clientHeight) scene.scrollTop += top - scene.clientHeight / 2;
    }
  };
}

/**
 * @param {Element} parent
 * @param {string} tag
 * @param {Record<string, string | number>} attributes
 */
function appendSvgElement(parent, tag, attributes, text = "") {
  const element = parent.appendChild(document.createElementNS(parent.namespaceURI, tag));
  Object.entries(attributes).forEach(([name, value]) => element.setAttribute(name, String(value)));
  element.textContent = text;
  return element;
}

/**
 * @param {BoardData} board
 * @returns {(step: number) => void} A function that updates the board.
 */
function createBoard({ rowCount, columnCount, cellSize, margin, filled, glyph, givenPieces, attacks }) {
  const svg = getElement("#scene svg", SVGSVGElement);
  const { width, height } = svg.viewBox.baseVal;
  svg.setAttribute("viewBox", `-8 -8 ${width + 8} ${height + 8}`);
  const [axes, layer] = [0, 1].map(() => appendSvgElement(svg, "g", { transform: `translate(${margin} ${margin})` }));
  for (let row = 0; row < rowCount; row++) {
    appendSvgElement(axes, "text", { class: "axis", x: -10, y: (row + 0.6) * cellSize }, String(row + 1));
  }
  for (let column = 0; column < columnCount; column++) {
    appendSvgElement(axes, "text", { class: "axis", x: (column + 0.5) * cellSize, y: -6 }, String(column + 1));
  }

  /** @type {(square: number) => Region} */
  const toRegion = (square) => [Math.floor(square / columnCount), square % columnCount, 1, 1];
  /** @type {(region: Region, inset?: number) => string} */
  const formatRectangle = ([row, column, rows, columns], inset = 0) => {
    const [right, down] = [columns * cellSize - 2 * inset, rows * cellSize - 2 * inset];
    return `M${column * cellSize + inset} ${row * cellSize + inset}h${right}v${down}h${-right}z`;
  };
  /** @type {(className: string, pathData: string) => void} */
  const drawPath = (className, pathData) => void appendSvgElement(layer, "path", { class: className, d: pathData });
  /** @type {(square: number, text: string, className: string, fontSize: number) => void} */
  const drawText = (square, text, className, fontSize) => {
    const [row, column] = toRegion(square);
    const position = { x: (column + 0.5) * cellSize, y: (row + 0.5) * cellSize + 0.36 * fontSize };
    const attributes = { class: className, ...position, "font-size": fontSize, "data-square": square };
    appendSvgElement(layer, "text", attributes, text);
  };

  return (step) => {
    const { node, undoneNode, explanation } = states[step];
    // The grid shows its filled cells, and given pieces are drawn from `givenPieces`.
    const values = getVisibleValues(step).filter(
      ({ square, role }) => square >= 0 && !(role === "given" && (glyph >= 0 || filled.includes(square))),
    );
    const occupied = [...givenPieces, ...values.filter(({ role }) => role !== "undone").map(({ square }) => square)];
    const attacked = new Set(occupied.flatMap((square) => attacks[square] ?? []));
    layer.replaceChildren();
    drawPath("attacked", Array.from(attacked, (square) => formatRectangle(toRegion(square))).join(""));

    const usedSquares = new Set([...givenSquares, ...values.map(({ square }) => square)]);
    for (const pathNode of getPath(undoneNode ?? node)) {
      for (let sibling = pathNode.previousSibling; sibling; sibling = sibling.previousSibling) {
        const square = sibling.assignment?.square ?? -1;
        if (square >= 0 && !usedSquares.has(square)) drawText(square, "↩\ufe0e", "tried", 20);
      }
    }
    for (const square of givenPieces) {
      drawPath("given-background", formatRectangle(toRegion(square), 1));
      drawText(square, labels[glyph], "piece given", 32);
    }
    for (const { square, value, role, isChanged } of values) {
      if (glyph >= 0) drawText(square, labels[glyph], `piece ${role}`, 32);
      else drawText(square, value, role, Math.max(4, Math.min(22, 56 / value.length)));
      if (isChanged) drawPath(role === "undone" ? "removed" : "changed", formatRectangle(toRegion(square), 2));
    }
    explanation?.regions.forEach((region) => drawPath("conflict", formatRectangle(region)));
  };
}

/** Shows the legend's entries for the styles that occur in this replay. */
function showLegend() {
  const { board } = data;
  const glyph = board ? labels[board.glyph] : undefined;
  const isUsed = {
    given: givens.size > 0 || (glyph ? board?.givenPieces.length : board?.filled.length),
    chosen: nodes.some(({ assignment }) => assignment && !isGiven(assignment)),
    forced: nodes.some(({ forced }) => !forced.every(isGiven)),
    implied: explanations.some(({ implied }) => implied.length > 0),
    attacked: glyph,
    tried: board && nodes.some(({ previousSibling }) => previousSibling?.assignment),
  };
  getElement("#legend", HTMLElement).classList.toggle("pieces", Boolean(glyph));
  for (const [className, isVisible] of Object.entries(isUsed)) {
    getElement(`#legend .${className}`, HTMLElement).hidden = !isVisible;
  }
  for (const sample of document.querySelectorAll("#legend b")) sample.textContent = glyph ?? "1";
}

showLegend();
const drawScene = data.board ? createBoard(data.board) : createTable();

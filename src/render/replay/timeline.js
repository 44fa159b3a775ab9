// Decodes the page's data into the nodes of the search tree, and the state after each step.
/* exported getElement, labels, data, givens, states, getPath, isGiven */

/**
 * The JSON that `data.rs` writes. Text is an index into `labels`, a square is a row-major index, and -1 means none.
 * @typedef {object} PageData
 * @property {number} variableCount
 * @property {number[]} rowNames The names of the variables that the table shows.
 * @property {BoardData | null} board
 * @property {number[]} givens The solver's assumptions, as indices into `assignments`.
 * @property {[variable: number, name: number, value: number, square: number][]} assignments
 * @property {[text: number, variable: number, regions: Region[], implied: number[]][]} explanations
 * @property {[kind: number, ...operands: number[]][]} steps
 */

/**
 * @typedef {object} BoardData
 * @property {number} rowCount
 * @property {number} columnCount
 * @property {number} cellSize
 * @property {number} margin
 * @property {number[]} filled The squares that are not blank before the search.
 * @property {number} glyph The label of a piece.
 * @property {number[]} givenPieces
 * @property {number[][]} attacks For each square, those that a piece on it attacks.
 */

/** @typedef {[row: number, column: number, height: number, width: number]} Region */
/** @typedef {{variable: number, name: string, value: string, square: number}} Assignment */
/** @typedef {{text: string, variable: number, regions: Region[], implied: Assignment[]}} Explanation */

/**
 * A step index is `Infinity` for an event that never occurs.
 * @typedef {object} TreeNode
 * @property {TreeNode} [parent]
 * @property {TreeNode} [previousSibling]
 * @property {TreeNode} [lastChild]
 * @property {number} depth
 * @property {number} column The horizontal index of the node's first leaf.
 * @property {string} [name] The variable that the branch restricts.
 * @property {string} [value] The value or the range to which it is restricted.
 * @property {Assignment} [assignment]
 * @property {Assignment[]} forced
 * @property {number} [outcome] `SOLUTION` or `DEAD_END`, for a leaf.
 * @property {number} createdAt
 * @property {number} forcedAt
 * @property {number} endedAt
 * @property {number} x The canvas coordinates in the latest layout.
 * @property {number} y
 */

/**
 * @typedef {object} SearchState
 * @property {number} [kind] The kind of the step that led to this state.
 * @property {TreeNode} node
 * @property {TreeNode} [undoneNode] After a retreat, the node that was left.
 * @property {Explanation} [explanation] At a dead end, its reason.
 * @property {number} nodeCount It includes the root.
 * @property {number} solutionCount
 * @property {number} deadEndCount
 */

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 * @returns {T}
 */
function getElement(selector, type) {
  const element = document.querySelector(selector);
  if (element instanceof type) return element;
  throw new TypeError(`${selector} is not an ${type.name}`);
}

// The kinds of step, as `data.rs` numbers them.
const [VALUE, RANGE, FORCE, SOLUTION, DEAD_END, RETREAT] = [0, 1, 2, 3, 4, 5];

const labels = Array.from(getElement("#labels", HTMLElement).children, (label) => label.textContent);
/** @type {PageData} */
const data = JSON.parse(getElement("#data", HTMLElement).textContent);
/** @type {Assignment[]} */
const assignments = data.assignments.map(([variable, name, value, square]) => ({
  variable, name: labels[name], value: labels[value], square,
}));
/** @type {Explanation[]} */
const explanations = data.explanations.map(([text, variable, regions, implied]) => ({
  text: labels[text], variable, regions, implied: implied.map((index) => assignments[index]),
}));
const givens = new Set(data.givens.map((index) => assignments[index]));
const givenSquares = new Set(data.board ? [...data.board.filled, ...data.board.givenPieces] : []);

/** @param {Assignment | undefined} assignment */
function isGiven(assignment) {
  return assignment !== undefined && (givens.has(assignment) || givenSquares.has(assignment.square));
}

/** @type {TreeNode[]} The nodes in depth-first order. */
const nodes = [];

/**
 * @param {TreeNode | undefined} parent
 * @param {number} createdAt
 * @param {{name?: string, value?: string}} branch
 * @param {Assignment} [assignment]
 */
function addNode(parent, createdAt, { name, value }, assignment) {
  const previousSibling = parent?.lastChild;
  /** @type {TreeNode} */
  const node = {
    parent, previousSibling, name, value, assignment, createdAt,
    depth: parent ? parent.depth + 1 : 0,
    // In depth-first order, a first child shares its parent's column and any other child starts a new one.
    column: (nodes.at(-1)?.column ?? 0) + (previousSibling ? 1 : 0),
    forced: [], forcedAt: Infinity, endedAt: Infinity, x: 0, y: 0,
  };
  if (parent) parent.lastChild = node;
  nodes.push(node);
  return node;
}

/** @type {SearchState[]} Entry `step` is the state after that many steps. */
const states = [{ node: addNode(undefined, 0, {}), nodeCount: 1, solutionCount: 0, deadEndCount: 0 }];
for (const [kind, ...operands] of data.steps) {
  const step = states.length;
  const previous = states[step - 1];
  let { node } = previous;
  if (kind === VALUE) node = addNode(node, step, assignments[operands[0]], assignments[operands[0]]);
  else if (kind === RANGE) node = addNode(node, step, { name: labels[operands[0]], value: labels[operands[1]] });
  else if (kind === FORCE) [node.forced, node.forcedAt] = [operands.map((index) => assignments[index]), step];
  else if (kind === RETREAT) node = node.parent ?? node;
  else [node.outcome, node.endedAt] = [kind, step];
  states.push({
    kind,
    node,
    undoneNode: kind === RETREAT ? previous.node : undefined,
    explanation: kind === DEAD_END ? explanations[operands[0]] : undefined,
    nodeCount: nodes.length,
    solutionCount: previous.solutionCount + (kind === SOLUTION ? 1 : 0),
    deadEndCount: previous.deadEndCount + (kind === DEAD_END ? 1 : 0),
  });
}

/**
 * The nodes from the root to `target`.
 * @param {TreeNode} target
 */
function getPath(target) {
  const path = [target];
  for (let node = target.parent; node; node = node.parent) path.push(node);
  return path.reverse();
}

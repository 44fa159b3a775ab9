// Draws the search tree as it was after any step.
/* exported drawTree, findStepAtPoint */

const canvas = getElement("#tree", HTMLCanvasElement);
const maxDepth = nodes.reduce((depth, node) => Math.max(depth, node.depth), 1);

// In CSS pixels.
const MIN_SOLUTION_RADIUS = 3;
const MAX_CLICK_DISTANCE = 24;

const EDGES_PER_STROKE = 64;
const DIAMOND_VERTICES = [[0, -1.3], [1.3, 0], [0, 1.3], [-1.3, 0]];

/**
 * Sets the coordinates of `visibleNodes`, with each parent centred over its children, and returns their spacing.
 * @param {TreeNode[]} visibleNodes
 * @param {number} width
 * @param {number} height
 */
function layOutNodes(visibleNodes, width, height) {
  const [columnCount, padding] = [visibleNodes[visibleNodes.length - 1].column + 1, 18];
  const columnSpacing = Math.min(56, (width - 2 * padding) / columnCount);
  const rowSpacing = Math.min(72, (height - 2 * padding) / maxDepth);
  /** @type {(number | undefined)[]} For each depth, the x of the last child of the next parent at that depth. */
  const lastChildX = [];
  for (let index = visibleNodes.length - 1; index >= 0; index--) {
    const node = visibleNodes[index];
    const [leafX, rightX] = [width / 2 + (node.column - (columnCount - 1) / 2) * columnSpacing, lastChildX[node.depth]];
    node.x = rightX === undefined ? leafX : (visibleNodes[index + 1].x + rightX) / 2;
    node.y = padding + node.depth * rowSpacing;
    lastChildX[node.depth] = undefined;
    if (node.parent) lastChildX[node.depth - 1] ??= node.x;
  }
  return { columnSpacing, rowSpacing };
}

/**
 * @param {TreeNode} node
 * @param {number} step
 */
function getOutcome(node, step) {
  return node.endedAt <= step ? node.outcome : undefined;
}

/** @param {number} step */
function drawTree(step) {
  const { clientWidth: width, clientHeight: height } = canvas;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  const context = canvas.getContext("2d");
  if (!context) return;
  context.scale(devicePixelRatio, devicePixelRatio);
  const style = getComputedStyle(canvas);
  const { node: currentNode, undoneNode, nodeCount } = states[step];
  const [visibleNodes, path] = [nodes.slice(0, nodeCount), getPath(currentNode)];
  const { columnSpacing, rowSpacing } = layOutNodes(visibleNodes, width, height);

  /** @type {(name: string) => string} */
  const getColour = (name) => style.getPropertyValue(`--${name}`);
  /** @type {(spacing: number) => number} */
  const getRadius = (spacing) => Math.max(1.2, Math.min(11, spacing * 0.42));

  /** @type {(children: TreeNode[], colourName: string, lineWidth: number) => void} */
  const drawEdges = (children, colourName, lineWidth) => {
    [context.strokeStyle, context.lineWidth] = [getColour(colourName), lineWidth];
    // Edges are stroked in batches, since the time for one stroke is superlinear in its length.
    for (let first = 0; first < children.length; first += EDGES_PER_STROKE) {
      context.beginPath();
      for (const { parent, x, y } of children.slice(first, first + EDGES_PER_STROKE)) {
        if (!parent) continue;
        context.moveTo(parent.x, parent.y);
        context.lineTo(x, y);
      }
      context.stroke();
    }
  };

  /** @type {(node: TreeNode, radius: number, colourName: string) => void} */
  const drawNode = (node, radius, colourName) => {
    const [outcome, { x, y, value }] = [getOutcome(node, step), node];
    context.beginPath();
    if (outcome === DEAD_END) {
      context.fillStyle = getColour("dead-end");
      context.rect(x - 0.85 * radius, y - 0.85 * radius, 1.7 * radius, 1.7 * radius);
    } else if (outcome === SOLUTION) {
      context.fillStyle = getColour("solution");
      DIAMOND_VERTICES.forEach(([dx, dy]) => context.lineTo(x + dx * radius, y + dy * radius));
    } else {
      context.fillStyle = getColour(isGiven(node.assignment) ? "text" : colourName);
      context.arc(x, y, radius, 0, 2 * Math.PI);
    }
    context.fill();
    if (radius >= 7 && value !== undefined && value.length <= 3) {
      [context.fillStyle, context.textAlign, context.textBaseline] = ["white", "center", "middle"];
      context.font = `600 ${radius * (value.length < 3 ? 1.2 : 0.85)}px system-ui, sans-serif`;
      context.fillText(value, x, y + 0.5);
    }
  };

  const [radius, pathRadius] = [getRadius(Math.min(columnSpacing, rowSpacing)), getRadius(rowSpacing)];
  drawEdges(visibleNodes, "border", 1);
  drawEdges(path, "path", 2.5);
  if (undoneNode) drawEdges([undoneNode], "dead-end", 2.5);
  for (const node of visibleNodes) {
    if (radius > 2 || node.outcome === DEAD_END) drawNode(node, radius, "muted");
  }
  for (const node of visibleNodes) {
    if (node.outcome === SOLUTION) drawNode(node, Math.max(radius, MIN_SOLUTION_RADIUS), "muted");
  }
  for (const node of path) drawNode(node, pathRadius, "path");
  [context.strokeStyle, context.lineWidth] = [getColour("path"), 2];
  context.beginPath();
  context.arc(currentNode.x, currentNode.y, pathRadius + 5, 0, 2 * Math.PI);
  context.stroke();
}

/**
 * The step of the node at a point of the canvas, as drawn after `step`: that of its solution or dead end if it shows
 * one, and otherwise that of its branch. Without a node near the point, it is `step`.
 * @param {number} step
 * @param {number} x
 * @param {number} y
 */
function findStepAtPoint(step, x, y) {
  // In a dense tree, solutions are drawn over their neighbours, so they take precedence.
  /** @type {(node: TreeNode) => number} */
  const getDistance = (node) =>
    Math.hypot(node.x - x, node.y - y) - (getOutcome(node, step) === SOLUTION ? MIN_SOLUTION_RADIUS : 0);
  const nearest = nodes.slice(0, states[step].nodeCount).reduce((a, b) => (getDistance(b) < getDistance(a) ? b : a));
  if (getDistance(nearest) >= MAX_CLICK_DISTANCE) return step;
  return getOutcome(nearest, step) === undefined ? nearest.createdAt : nearest.endedAt;
}

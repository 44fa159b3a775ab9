// The controls, and the description of each step.

const lastStep = states.length - 1;
const slider = getElement("#slider", HTMLInputElement);
const playButton = getElement("#play", HTMLButtonElement);
const speedSelect = getElement("#speed", HTMLSelectElement);
const statusLine = getElement("#status", HTMLElement);

let currentStep = 0;
/** @type {number | undefined} The pending animation frame, during playback. */
let frameRequest;
/** Whether the focus was last moved with the Tab key. */
let hasKeyboardFocus = false;

/**
 * @param {number} count
 * @param {string} noun
 */
function formatCount(count, noun) {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

/** @param {number} step */
function describeStep(step) {
  const { kind, node, undoneNode, explanation, solutionCount } = states[step];
  const { name, value, assignment } = undoneNode ?? node;
  const forced = node.forced.filter((candidate) => !isGiven(candidate));
  switch (kind) {
    case VALUE: return isGiven(assignment) ? `${name}: ${value} is given.` : `${name}: try ${value}.`;
    case RANGE: return name === undefined ? "Take the next branch." : `${name}: keep to ${value}.`;
    case FORCE:
      if (forced.length === 1) return `${forced[0].name} must be ${forced[0].value}.`;
      return forced.length > 0 ? `The rules force ${forced.length} values.` : "The givens are set.";
    case SOLUTION: return `Solution ${solutionCount}.`;
    case DEAD_END: return `Dead end. ${explanation?.text}`;
    case RETREAT:
      if (name === undefined) return "Retreat.";
      return `Retreat. ${name}: ${isGiven(assignment) ? "the given stays" : `take back ${value}`}.`;
    default: return "Press Play or Step to watch the search.";
  }
}

function findNextSolution() {
  const step = states.findIndex(({ kind }, index) => index > currentStep && kind === SOLUTION);
  return step < 0 ? currentStep : step;
}

/** @type {Record<string, () => number>} For each navigation button, the step to which it goes. */
const buttonTargets = {
  "#start": () => 0,
  "#back": () => Math.max(0, currentStep - 1),
  "#step": () => Math.min(lastStep, currentStep + 1),
  "#end": () => lastStep,
  "#next": findNextSolution,
};

/** @param {number} step */
function showStep(step) {
  currentStep = Math.max(0, Math.min(lastStep, step));
  const { kind, nodeCount, deadEndCount, solutionCount } = states[currentStep];
  document.body.classList.toggle("solved", kind === SOLUTION);
  document.body.classList.toggle("failed", kind === DEAD_END);
  const ending = currentStep === lastStep ? ` ${getElement("#summary", HTMLElement).dataset.ending}` : "";
  statusLine.title = statusLine.textContent = describeStep(currentStep) + ending;
  const counts = [
    formatCount(nodeCount - 1, "node"), formatCount(deadEndCount, "dead end"), formatCount(solutionCount, "solution"),
  ];
  getElement("#counters", HTMLElement).textContent = `Step ${currentStep} of ${lastStep}: ${counts.join(", ")}`;
  slider.valueAsNumber = currentStep;
  drawScene(currentStep);
  drawTree(currentStep);
  // A button with the `disabled` attribute would lose the keyboard focus.
  for (const [selector, getTarget] of Object.entries(buttonTargets)) {
    getElement(selector, HTMLButtonElement).ariaDisabled = String(getTarget() === currentStep);
  }
}

/** Stops playback, if any, at `step`. */
function pauseAt(step = currentStep) {
  if (frameRequest !== undefined) cancelAnimationFrame(frameRequest);
  [frameRequest, playButton.textContent, statusLine.ariaLive] = [undefined, "Play", "polite"];
  showStep(step);
  writeAddress(currentStep, false);
}

function startPlayback() {
  [playButton.textContent, statusLine.ariaLive] = ["Pause", "off"];
  if (currentStep === lastStep) showStep(0);
  /** @type {number | undefined} */
  let previousTime;
  let pendingSteps = 1;
  /** @type {FrameRequestCallback} */
  const advanceFrame = (time) => {
    // A hidden tab gets no frames. The cap keeps it from skipping steps when it becomes visible again.
    pendingSteps += (Math.min(time - (previousTime ?? time), 250) / 1000) * Number(speedSelect.value);
    if (pendingSteps >= 1) {
      showStep(currentStep + Math.floor(pendingSteps));
      writeAddress(currentStep, true);
    }
    [previousTime, pendingSteps] = [time, pendingSteps % 1];
    if (currentStep === lastStep) pauseAt();
    else frameRequest = requestAnimationFrame(advanceFrame);
  };
  frameRequest = requestAnimationFrame(advanceFrame);
}

for (const [selector, getTarget] of Object.entries(buttonTargets)) {
  getElement(selector, HTMLButtonElement).onclick = () => pauseAt(getTarget());
}
playButton.onclick = () => (frameRequest === undefined ? startPlayback() : pauseAt());
slider.max = String(lastStep);
slider.oninput = () => pauseAt(slider.valueAsNumber);
canvas.onclick = ({ offsetX, offsetY }) => pauseAt(findStepAtPoint(currentStep, offsetX, offsetY));

/** @type {Record<string, string | undefined>} */
const buttonForKey = {
  " ": "#play", ArrowLeft: "#back", ArrowRight: "#step", Home: "#start", End: "#end", n: "#next", N: "#next",
};
document.onkeydown = (event) => {
  hasKeyboardFocus ||= event.key === "Tab";
  // Space activates a button that was reached with Tab. After a click, it means play.
  const activatesButton = event.key === " " && hasKeyboardFocus && event.target instanceof HTMLButtonElement;
  const selector = buttonForKey[event.key];
  if (selector && !activatesButton && !event.ctrlKey && !event.altKey && !event.metaKey) {
    event.preventDefault();
    getElement(selector, HTMLButtonElement).click();
  }
};
document.onpointerdown = () => {
  hasKeyboardFocus = false;
};

window.onhashchange = () => pauseAt(readAddress());
pauseAt(readAddress());
new ResizeObserver(() => drawTree(currentStep)).observe(canvas);

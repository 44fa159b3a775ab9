// Keeps the step in the fragment of the address: `#40` is step 40.
/* exported readAddress, writeAddress */

// Browsers reject frequent history updates; the strictest limit is 100 in 30 seconds. Each write adds
// WRITE_INTERVAL_MS to `writeBacklogEnd`, and a write is deferred while the backlog exceeds its allowance.
const WRITE_INTERVAL_MS = 500;
const BURST_ALLOWANCE_MS = 30 * WRITE_INTERVAL_MS;

let writeBacklogEnd = 0;
/** @type {number | undefined} */
let writeTimer;

function readAddress() {
  return Number.parseInt(location.hash.slice(1), 10) || 0;
}

/**
 * Replaces the current history entry, so that the browser's Back button still leaves the page.
 * @param {number} step
 * @param {boolean} isPlaying Playback gets no burst allowance, which leaves all of it to the user's actions.
 */
function writeAddress(step, isPlaying) {
  clearTimeout(writeTimer);
  if (step === readAddress()) return;
  const now = performance.now();
  const delay = writeBacklogEnd - now - (isPlaying ? 0 : BURST_ALLOWANCE_MS);
  if (delay > 0) {
    writeTimer = setTimeout(() => writeAddress(step, isPlaying), delay);
    return;
  }
  writeBacklogEnd = Math.max(writeBacklogEnd, now) + WRITE_INTERVAL_MS;
  try {
    history.replaceState(null, "", `#${step}`);
  } catch (error) {
    // A page in a `srcdoc` frame has no address of its own to update.
    if (!(error instanceof DOMException && error.name === "SecurityError")) throw error;
  }
}

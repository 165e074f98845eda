// Moves each animation that has an end to that end. Returns the milliseconds that the longest of
// them had left, or null if there was none.
function finishAnimations(root) {
  let longest = null;
  for (const animation of root.getAnimations()) {
    const end = animation.effect?.getComputedTiming().endTime;
    if (!Number.isFinite(end) || animation.playState !== 'running' || !animation.playbackRate) {
      continue;
    }
    longest = Math.max(longest ?? 0, end - animation.currentTime);
    animation.finish();
  }
  const LONG_AFTER = 3600;  // seconds, for the animations that SVG declares
  for (const animation of root.querySelectorAll('animate, animateMotion, animateTransform, set')) {
    let picture = animation.ownerSVGElement;
    while (picture?.ownerSVGElement) picture = picture.ownerSVGElement;
    if (picture?.getCurrentTime() < LONG_AFTER && !picture.animationsPaused()) {
      picture.setCurrentTime(LONG_AFTER);
      longest ??= 0;
    }
  }
  return longest;
}

// The keys uncover the steps one at a time. Page Up and Page Down are what a presenter's remote sends.
document.onkeydown = (event) => {
  const forward = { ArrowRight: true, PageDown: true, ArrowLeft: false, PageUp: false }[event.key];
  if (forward === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  const steps = [...document.querySelectorAll("details")];
  const step = forward ? steps.find(({ open }) => !open) : steps.findLast(({ open }) => open);
  if (!step) return;
  step.open = forward;
  step.scrollIntoView({ block: "nearest" });
  event.preventDefault();
};

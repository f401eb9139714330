// A page that swaps its whole content starts again at its heading, for eyes and keyboards alike.
export default function ({ data }) {
  const main = document.querySelector("[data-testid=stMain]");
  const changed = main.shown !== undefined && main.shown !== data.name;
  main.shown = data.name;
  if (!changed) return;
  main.scrollTo(0, 0);
  const heading = main.querySelector(".st-key-heading");
  heading.tabIndex = -1;
  heading.focus({ preventScroll: true });
}

// Times in the viewer's own zone. The month is a word, since 03/04 is two different days.

const DAY_AND_TIME = new Intl.DateTimeFormat("en-GB", {
  day: "numeric",
  month: "short",
  year: "numeric",
  hour: "2-digit",
  minute: "2-digit",
  timeZoneName: "short",
});
const CLOCK = new Intl.DateTimeFormat("en-GB", { hour: "2-digit", minute: "2-digit" });

const formatTime = (moment) => DAY_AND_TIME.format(new Date(moment));

function formatAge(moment) {
  const minutes = Math.floor((Date.now() - new Date(moment)) / 60_000);
  if (minutes < 1) return "just now";
  if (minutes < 60) return `${minutes} min ago`;
  if (minutes < 48 * 60) return `${Math.floor(minutes / 60)} h ago`;
  return `${Math.floor(minutes / (24 * 60))} days ago`;
}

/** Fills each <time datetime>: with its age if it has data-age, and only the clock if it has data-clock. */
export function showTimes(root = document) {
  for (const element of root.querySelectorAll("time[datetime]")) {
    const moment = new Date(element.dateTime);
    element.title = formatTime(moment);
    if ("age" in element.dataset) element.textContent = formatAge(moment);
    else element.textContent = "clock" in element.dataset ? CLOCK.format(moment) : element.title;
  }
}

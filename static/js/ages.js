// Shows each <time class="age"> as the time since then.

const UNITS = [["d", 86_400], ["h", 3_600], ["m", 60]];

export function showAges(within = document) {
  for (const time of within.querySelectorAll("time.age")) {
    const seconds = (Date.now() - Date.parse(time.dateTime)) / 1000;
    const [unit, length] = UNITS.find(([, length]) => seconds >= length) ?? [];
    const text = unit ? Math.floor(seconds / length) + unit : "now";
    if (time.textContent !== text) time.textContent = text;
  }
}

setInterval(showAges, 20_000);

// A time of day, in the zone that the page names.
export function clockTime(at) {
  const offset = document.getElementById("zone")?.dataset.offset ?? 0;
  return new Date(at + offset * 1000).toLocaleTimeString("en-GB", { timeZone: "UTC" });
}

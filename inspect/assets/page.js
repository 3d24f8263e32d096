// Keeps the page fresh. All else works without a script.
"use strict";
const live = document.getElementById("live");
let paused = false;
let lost = false;
let pressed = false;

function showState() {
	live.hidden = false;
	live.textContent = paused ? "Paused" : lost ? "No answer" : "Live";
	live.className = paused ? "paused" : lost ? "lost" : "";
	live.title = paused ? "Go on refreshing" : "Stop refreshing";
}

// Replacing what someone is selecting or clicking would undo that.
const busy = () => paused || pressed || document.hidden || document.getSelection().type === "Range";

function replace(old, fresh) {
	const within = (card, selector) => card.id && fresh.querySelector(`#${card.id} ${selector}`);
	for (const details of old.querySelectorAll("details[open]")) {
		within(details.closest("section"), "details")?.toggleAttribute("open", true);
	}
	const focusable = (main) => [...main.querySelectorAll("a, summary")];
	const focus = focusable(old).indexOf(document.activeElement);
	const scrolls = [...old.querySelectorAll(".scroll")].map((box) => box.scrollLeft);
	old.replaceWith(fresh);
	fresh.querySelectorAll(".scroll").forEach((box, i) => box.scrollTo(scrolls[i] ?? 0, 0));
	focusable(fresh)[focus]?.focus({ preventScroll: true });
}

async function refresh() {
	if (!busy()) {
		try {
			// Not location.href, which fetch refuses if it holds a password.
			const url = location.origin + location.pathname + location.search;
			const response = await fetch(url, { signal: AbortSignal.timeout(10000) });
			const page = new DOMParser().parseFromString(await response.text(), "text/html");
			lost = !page.getElementById("live");
			if (!lost && !busy()) {
				replace(document.querySelector("main"), page.querySelector("main"));
			}
		} catch {
			lost = true;
		}
		showState();
	}
	setTimeout(refresh, 2000);
}

live.addEventListener("click", () => {
	paused = !paused;
	showState();
});
for (const type of ["pointerdown", "pointerup", "pointercancel", "contextmenu"]) {
	addEventListener(type, () => (pressed = type === "pointerdown"));
}
showState();
setTimeout(refresh, 2000);

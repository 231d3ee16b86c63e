import { useEffect } from "react";

/** Moves the focus to a part of the page that is no control, from where Tab goes on. */
export function focusPart(part: HTMLElement | null): void {
  if (part && part.tabIndex < 0 && !part.hasAttribute("tabindex")) {
    part.tabIndex = -1;
    part.addEventListener("blur", () => part.removeAttribute("tabindex"), { once: true });
  }

  part?.focus({ preventScroll: true });
}

/** Notes where the focus is, and returns what puts it back: there, or else on the nearest part that is left around it. */
export function rememberFocus(): () => void {
  const lineage: HTMLElement[] = [];

  for (
    let part = document.activeElement;
    part?.closest("main, header, nav, [role=dialog]");
    part = part.parentElement
  ) {
    if (part instanceof HTMLElement) {
      lineage.push(part);
    }
  }

  return () => focusPart(lineage.find((part) => part.offsetHeight > 0 && !part.matches(":disabled")) ?? null);
}

/**
 * A control may vanish or be disabled while it has the focus, by its own doing or by a refresh. The browser would leave
 * the focus nowhere: unseen, and outside any dialog.
 */
export function useFocusRescue(): void {
  useEffect(() => {
    let focused: Element | null = null;
    let restore = (): void => {};

    function remember(): void {
      focused = document.activeElement;
      restore = rememberFocus();
    }

    const changes = new MutationObserver(() => {
      if (focused && (!focused.isConnected || focused.matches(":disabled"))) {
        focused = null;
        restore();
      }
    });

    document.addEventListener("focusin", remember);
    changes.observe(document.body, { subtree: true, childList: true, attributeFilter: ["disabled"] });

    return () => {
      document.removeEventListener("focusin", remember);
      changes.disconnect();
    };
  }, []);
}

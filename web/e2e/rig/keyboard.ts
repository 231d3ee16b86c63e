import { expect, type Locator, type Page } from "@playwright/test";

const mostStops = 60;

/** Presses Tab until the control has the focus, and fails at any stop on the way where that cannot be seen. */
export async function tabTo(control: Locator, key: "Tab" | "Shift+Tab" = "Tab"): Promise<void> {
  await expect(control).toBeAttached();

  for (let stops = 0; !(await control.evaluate((element) => element === document.activeElement)); stops++) {
    expect(stops, `${key} reaches ${control}`).toBeLessThan(mostStops);
    await control.page().keyboard.press(key);
    await expectFocusSeen(control.page());
  }
}

export async function press(control: Locator): Promise<void> {
  await tabTo(control);
  await control.page().keyboard.press("Enter");
}

export async function type(field: Locator, text: string): Promise<void> {
  await tabTo(field);
  await field.page().keyboard.type(text);
}

export async function expectFocusSeen(page: Page): Promise<void> {
  await expect.poll(() => page.evaluate(unseenFocus), { intervals: [20] }).toBe("");
}

/** Names what has the focus, unless it is on the screen with a ring. */
function unseenFocus(): string {
  const focused = document.activeElement ?? document.body;

  // A hidden input has its ring drawn on the label after it, or on the frame around it.
  const ringed = [focused, focused.nextElementSibling, focused.closest(".mantine-Input-input")].find(
    (element) =>
      element && getComputedStyle(element).outlineStyle !== "none" && element.getBoundingClientRect().height > 0,
  );

  const box = ringed?.getBoundingClientRect();

  return box && box.bottom > 0 && box.top < innerHeight ? "" : focused.outerHTML.slice(0, 300);
}

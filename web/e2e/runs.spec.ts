import { Role } from "@dakik/client";
import { checkLayout, expect } from "./fixtures";
import { test } from "./fixtures/devices";

test("a queued run links to the run in its way, and can be cancelled", async ({ open, fakeDevices, dakik }) => {
  const { id } = await fakeDevices.createJob({ name: "North", ackTimeout: { seconds: 3600n } });

  await dakik.automation.triggerJob({ id });
  const blocking = await fakeDevices.nextCommand();
  const { run } = await dakik.automation.triggerJob({ id });
  const page = await open(Role.OPERATOR, `/runs/${run?.id}`);

  await expect(page.getByText("The device has yet to answer")).toBeVisible();
  await checkLayout(page, "run-queued");
  await page.getByRole("link", { name: `Run ${blocking.runId}` }).click();
  await expect(page.getByRole("region", { name: "Attempts" })).toContainText("Awaiting an answer");

  await page.goBack();
  await page.getByRole("button", { name: "Cancel" }).click();
  await page.getByRole("button", { name: "Cancel run" }).click();
  await expect(page.getByText("Cancelled", { exact: true })).toBeVisible();

  await fakeDevices.answer(blocking);
  await page.goto("/runs");
  await expect(page.locator("tbody tr")).toHaveText([/Cancelled/, /Acknowledged/]);
  expect(fakeDevices.received).toHaveLength(1);
});

test("an unknown outcome and a late answer are plain, and intended endings are no faults", async ({
  open,
  fakeDevices,
  dakik,
}) => {
  const silent = await fakeDevices.createJob({ name: "Silent", ackTimeout: { seconds: 3n }, retry: { delays: [{}] } });
  const held = await fakeDevices.createJob({ name: "Held", deviceId: "pump-2" });
  const dry = await fakeDevices.createJob({ name: "Dry", deviceId: "pump-3" });
  const lowPressure = { code: "LOW_PRESSURE", message: "the pump is not primed" };

  await dakik.automation.createHold({ hold: { deviceIds: ["pump-2"], reason: "Rain" } });
  await dakik.automation.triggerJob({ id: held.id });
  await dakik.automation.triggerJob({ id: dry.id });
  await fakeDevices.answer(await fakeDevices.nextCommand(), lowPressure);
  await dakik.automation.triggerJob({ id: silent.id });
  await fakeDevices.answer(await fakeDevices.nextCommand(), lowPressure);

  const unanswered = await fakeDevices.nextCommand();
  const page = await open(Role.OPERATOR, "/runs");
  const rows = page.locator("tbody tr");

  await expect(rows).toHaveText([/Silent.*Outcome unknown/, /Dry.*Will retry.*not primed/, /Held.*Skipped by a hold/]);
  await checkLayout(page, "runs");

  await page.getByRole("combobox", { name: "Status" }).click();
  await page.getByRole("option", { name: "Faults", exact: true }).click();
  await expect(rows).toHaveText([/Silent/]);
  await page.reload();
  await expect(rows).toHaveText([/Silent/]);

  await rows.getByRole("link").first().click();
  await expect(page.getByRole("alert")).toContainText("The device may have carried out this command");
  await fakeDevices.answer(unanswered);
  await expect(page.getByRole("region", { name: "Attempts" }).getByRole("listitem")).toHaveText([
    /Attempt 1.*LOW_PRESSURE/,
    /Attempt 2.*No answer.*A late answer.*carried it out/,
  ]);
  await expect(page.getByRole("alert")).toContainText("The device did carry out this command");
  await checkLayout(page, "run");
});

import { Language } from "@dakik/client/notification/v1/settings";
import { expect, test } from "vitest";
import { imageLine, imageName, withImage } from "./imageText";

test.each([
  ["Işık Üniversitesi_Logo (1).PNG", "isik-universitesi-logo-1"],
  ["logo.png", "logo-3"],
  ["標誌.gif", "image"],
  [`${"a".repeat(100)}.jpg`, "a".repeat(40)],
])("the file %j is named %j", (file, name) => {
  expect(imageName(file, ["logo", "logo-2"])).toBe(name);
});

test.each([
  ["logo", 1200, Language.TURKISH, '![Logo](a "width=160")'],
  ["logo", 90, Language.ENGLISH, '![Logo](a "width=90")'],
  ["card", 1200, Language.TURKISH, "![Kutlama kartı](a)"],
  ["card", 1200, Language.ENGLISH, "![Greeting card](a)"],
] as const)("a %s of %i pixels gets its width and a description", (kind, width, language, expected) => {
  expect(imageLine({ name: "a", width }, kind, language)).toBe(expected);
});

test.each([
  [0, "![](logo)\n\nDear {{.Name}},\n\nBest"],
  [8, "Dear {{.Name}},\n\n![](logo)\n\nBest"],
  [16, "Dear {{.Name}},\n\n![](logo)\n\nBest"],
  [21, "Dear {{.Name}},\n\nBest\n\n![](logo)"],
])("with the cursor at %i, an image gets a paragraph of its own", (cursor, expected) => {
  expect(withImage("Dear {{.Name}},\n\nBest", "![](logo)", cursor)).toBe(expected);
});

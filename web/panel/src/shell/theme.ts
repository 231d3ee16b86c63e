import { ActionIcon, Badge, type CSSVariablesResolver, createTheme, Input, Modal, Text, Tooltip } from "@mantine/core";
import { filterOptions } from "../shared/filterOptions";

const filtering = { defaultProps: { filter: filterOptions } };

export const theme = createTheme({
  colors: {
    lagoon: [
      "#e9f7f5",
      "#d3eeea",
      "#a9ddd7",
      "#7bcbc3",
      "#52b8b0",
      "#2fa39c",
      "#188b86",
      "#0e7471",
      "#0c605e",
      "#0a4b4a",
    ],
    gray: [
      "#f7f7f4",
      "#f0f0ec",
      "#e6e6e1",
      "#dcddd7",
      "#c9cbc5",
      "#a3a8a3",
      "#656d6a",
      "#4a5250",
      "#333b39",
      "#1e2524",
    ],
    dark: [
      "#dde5e4",
      "#bac6c5",
      "#93a2a1",
      "#6b7b7b",
      "#344243",
      "#2a3738",
      "#202c2d",
      "#182223",
      "#111a1b",
      "#0c1314",
    ],
  },
  primaryColor: "lagoon",
  primaryShade: 8,
  black: "#1e2524",
  fontFamily: 'system-ui, -apple-system, "Segoe UI", Roboto, "Noto Sans", "Liberation Sans", sans-serif',
  headings: {
    fontWeight: "650",
    sizes: { h1: { fontSize: "1.5rem" }, h2: { fontSize: "1.0625rem" }, h3: { fontSize: "0.9375rem" } },
  },
  defaultRadius: "md",
  cursorType: "pointer",
  respectReducedMotion: true,
  components: {
    ActionIcon: ActionIcon.extend({ defaultProps: { variant: "subtle", color: "gray" } }),
    Autocomplete: filtering,
    Badge: Badge.extend({
      defaultProps: {
        variant: "light",
        radius: "sm",
        tt: "none",
        fw: 600,
        fz: "xs",
        lts: 0,
        px: 7,
        miw: "max-content",
      },
    }),
    // An invalid value keeps its colour: a page of red source is hard to correct.
    Input: Input.extend({ styles: { input: { color: "var(--mantine-color-text)" } } }),
    Modal: Modal.extend({
      defaultProps: { overlayProps: { backgroundOpacity: 0.45 }, padding: "lg" },
      styles: { title: { fontWeight: 650, fontSize: "1.0625rem", lineHeight: 1.3, overflowWrap: "anywhere" } },
    }),
    MultiSelect: filtering,
    Select: filtering,
    TagsInput: filtering,
    Text: Text.extend({ defaultProps: { size: "sm" } }),
    Tooltip: Tooltip.extend({ defaultProps: { events: { hover: true, focus: true, touch: false } } }),
  },
});

/** `--dakik-canvas` lies behind the cards, and `--dakik-line` is drawn between things. */
export const colors: CSSVariablesResolver = ({ colors }) => ({
  variables: {},
  light: {
    "--dakik-canvas": colors.gray[0],
    "--dakik-line": colors.gray[3],
    "--mantine-color-error": colors.red[9],
    // Mantine's own are too faint to read on their tints.
    "--mantine-color-green-light-color": "#1c6330",
    "--mantine-color-orange-light-color": "#9c3a08",
    "--mantine-color-yellow-light-color": "#7d4e00",
  },
  dark: {
    "--dakik-canvas": colors.dark[8],
    "--dakik-line": colors.dark[4],
    "--mantine-color-error": colors.red[4],
    "--mantine-color-yellow-light": "#463610",
    "--mantine-color-gray-light": colors.dark[5],
    "--mantine-color-gray-light-hover": colors.dark[4],
    "--mantine-color-lagoon-light": "#123f3e",
    "--mantine-color-lagoon-light-hover": "#174d4b",
    "--mantine-color-lagoon-light-color": "#a9ddd7",
    "--mantine-color-lagoon-filled": "#12807c",
  },
});

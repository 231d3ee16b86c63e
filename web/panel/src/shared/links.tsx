import { Anchor, type AnchorProps, Button, type ButtonProps } from "@mantine/core";
import { createLink } from "@tanstack/react-router";
import type { ComponentProps, ReactNode } from "react";

type Native = Pick<ComponentProps<"a">, "ref" | "title" | "onClick">;

/** A link whose `to`, `params` and `search` are checked against the routes. */
export const TextLink = createLink((props: AnchorProps & Native): ReactNode => <Anchor inherit {...props} />);

/** The same, looking like a button. */
export const ButtonLink = createLink((props: ButtonProps & Native): ReactNode => <Button component="a" {...props} />);

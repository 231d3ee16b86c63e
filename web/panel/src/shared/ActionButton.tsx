import { Button, type ButtonProps } from "@mantine/core";
import type { ComponentProps, ReactNode } from "react";

type Props = ButtonProps & Pick<ComponentProps<"button">, "type" | "onClick">;

/**
 * A button that does nothing while `loading`, yet keeps the focus. Mantine's is disabled then, and loses it. It also
 * ignores the second half of a double click, which may land on a dialog that the first half has opened.
 */
export function ActionButton({ type = "button", onClick, ...props }: Props): ReactNode {
  return (
    <Button
      {...props}
      onClick={(event) => (props.loading || event.detail > 1 ? event.preventDefault() : onClick?.(event))}
      renderRoot={(root) => <button {...root} type={type} disabled={props.disabled} aria-disabled={props.loading} />}
    />
  );
}

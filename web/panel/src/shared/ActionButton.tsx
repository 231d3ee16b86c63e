import { Button, type ButtonProps } from "@mantine/core";
import type { ComponentProps, ReactNode } from "react";

type Props = ButtonProps & Pick<ComponentProps<"button">, "type" | "onClick">;

/** A button that does nothing while `loading`, yet keeps the focus. Mantine's is disabled then, and loses it. */
export function ActionButton({ type = "button", onClick, ...props }: Props): ReactNode {
  return (
    <Button
      {...props}
      onClick={props.loading ? (event) => event.preventDefault() : onClick}
      renderRoot={(root) => <button {...root} type={type} disabled={props.disabled} aria-disabled={props.loading} />}
    />
  );
}

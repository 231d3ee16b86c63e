import { Modal, type ModalProps } from "@mantine/core";
import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { rememberFocus } from "./focus";

interface Props extends Omit<ModalProps, "opened" | "onClose"> {
  /** Leave it out if closing would lose something for good. Then there is no close button, and Escape does nothing. */
  onClose?: () => void;
}

/** A modal that is open for as long as it is rendered, so that each opening starts afresh. */
export function Dialog({ onClose, ...modal }: Props): ReactNode {
  const { t } = useTranslation();
  const [returnFocus] = useState(rememberFocus);

  // Mantine returns the focus only from a modal that stays mounted.
  useEffect(() => returnFocus, [returnFocus]);

  // Mantine's own Escape closes every open modal, and with them what was typed in those underneath.
  function closeOnEscape(event: KeyboardEvent): void {
    const inOpenList = (event.target as HTMLElement).dataset.mantineStopPropagation === "true";

    if (event.key === "Escape" && !inOpenList) {
      event.stopPropagation();
      onClose?.();
    }
  }

  return (
    <Modal
      opened
      closeOnClickOutside={false}
      closeOnEscape={false}
      onKeyDown={closeOnEscape}
      closeButtonProps={{ "aria-label": t("close") }}
      withCloseButton={onClose !== undefined}
      onClose={() => onClose?.()}
      {...modal}
    />
  );
}

import { Modal, type ModalProps } from "@mantine/core";
import { type KeyboardEvent, type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { rememberFocus } from "./focus";

/** A modal that is open for as long as it is rendered, so that each opening starts afresh. */
export function Dialog(props: Omit<ModalProps, "opened">): ReactNode {
  const { t } = useTranslation();
  const [returnFocus] = useState(rememberFocus);

  // Mantine returns the focus only from a modal that stays mounted.
  useEffect(() => returnFocus, [returnFocus]);

  // Mantine's own Escape closes every open modal, and with them what was typed in those underneath.
  function closeOnEscape(event: KeyboardEvent): void {
    const inOpenList = (event.target as HTMLElement).dataset.mantineStopPropagation === "true";

    if (event.key === "Escape" && !inOpenList) {
      event.stopPropagation();
      props.onClose();
    }
  }

  return (
    <Modal
      opened
      closeOnClickOutside={false}
      closeOnEscape={false}
      onKeyDown={closeOnEscape}
      closeButtonProps={{ "aria-label": t("close") }}
      {...props}
    />
  );
}

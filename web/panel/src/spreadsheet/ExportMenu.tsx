import { Separator } from "@dakik/client/api/v1/table";
import { Menu } from "@mantine/core";
import { notifications } from "@mantine/notifications";
import { useMutation } from "@tanstack/react-query";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { ActionButton } from "../shared/ActionButton";
import { explainError } from "../shared/errors";
import { saveFile } from "./saveFile";

interface Props {
  /** The file's name, without its ending. */
  name: string;
  /** Whether `chunks` leaves out some of the list, as its filters do. */
  filtered?: boolean;
  /** What the file holds, if it is not a list. */
  heading?: string;
  chunks: (separator: Separator) => AsyncIterable<{ chunk: Uint8Array }>;
}

/** Saves a list as a CSV file, and only once all of it has come. */
export function ExportMenu({ name, filtered, heading, chunks }: Props): ReactNode {
  const { t, i18n } = useTranslation("spreadsheet");
  const separators = i18n.language === "tr" ? (["SEMICOLON", "COMMA"] as const) : (["COMMA", "SEMICOLON"] as const);

  const download = useMutation({
    mutationFn: async (separator: Separator) => {
      const parts: Blob[] = [];

      // The browser can keep blobs on its disk, where it could not arrays.
      for await (const { chunk } of chunks(separator)) {
        parts.push(new Blob([chunk.slice()]));
      }

      saveFile(`${name}.csv`, parts);
    },
    onError: (error) =>
      notifications.show({ color: "red", title: t("export.failed"), message: explainError(error), autoClose: false }),
  });

  return (
    <Menu position="bottom-end" withInitialFocusPlaceholder={false}>
      <Menu.Target>
        <ActionButton variant="default" leftSection={<Download size={16} />} loading={download.isPending}>
          {t("export.open")}
        </ActionButton>
      </Menu.Target>

      <Menu.Dropdown>
        <Menu.Label>{heading ?? t(filtered ? "export.filtered" : "export.all")}</Menu.Label>

        {separators.map((separator) => (
          <Menu.Item key={separator} onClick={() => download.mutate(Separator[separator])}>
            {t(`export.${separator}`)}
          </Menu.Item>
        ))}
      </Menu.Dropdown>
    </Menu>
  );
}

import { TableFaultCause, type TableReport } from "@dakik/client/api/v1/table";
import type { ImportRosterResponse } from "@dakik/client/notification/v1/notification_service";
import { Alert, Group, Radio, Text } from "@mantine/core";
import { CircleHelp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import type { ChoiceProps } from "../../spreadsheet/importer";
import { answerFor, type RowChoices, withAnswer } from "./choices";
import classes from "./StatusChoices.module.css";

interface Status {
  value: string;
  count: number;
  /** Unset while Dakik cannot judge it. */
  active?: boolean;
}

/** Each value of the status column, with whether its people are kept. Those that Dakik cannot judge are questions. */
export function StatusChoices({
  report,
  plan,
  choices,
  onChange,
}: ChoiceProps<ImportRosterResponse, RowChoices>): ReactNode {
  const { t } = useTranslation("mail");

  // A refusal names only the open questions, and those that are answered must stay in place.
  const [seen, setSeen] = useState<{ report?: TableReport; statuses: Status[] }>({ statuses: [] });

  if (seen.report !== report) {
    const answered = seen.statuses.filter(({ value }) => answerFor(choices, value) !== undefined);

    setSeen({ report, statuses: plan?.statuses ?? withQuestions(seen.statuses, answered, report) });
  }

  const statuses = seen.statuses.map((status) => ({
    ...status,
    active: answerFor(choices, status.value) ?? status.active,
  }));

  if (statuses.length === 0) {
    return null;
  }

  return (
    <>
      {statuses.some(({ active }) => active === undefined) ? (
        <Alert role="status" color="yellow" icon={<CircleHelp size={18} />} py="xs">
          {t("rows.ask")}
        </Alert>
      ) : (
        <Text c="dimmed">{t("rows.judged")}</Text>
      )}

      {statuses.map(({ value, count, active }) => (
        <Radio.Group
          key={value}
          className={classes.status}
          label={
            <>
              {value || t("rows.noStatus")}{" "}
              <Text span c="dimmed">
                {t("rows.count", { count })}
              </Text>
            </>
          }
          value={String(active)}
          onChange={(keep) => onChange(withAnswer(choices, value, keep === "true"))}
        >
          <Group>
            <Radio value="true" label={t("rows.keep")} />
            <Radio value="false" label={t("rows.drop")} />
          </Group>
        </Radio.Group>
      ))}
    </>
  );
}

function withQuestions(before: Status[], answered: Status[], { faults }: TableReport): Status[] {
  const asked = faults
    .filter(({ cause }) => cause === TableFaultCause.UNKNOWN_STATUS)
    .map((fault) => ({ value: fault.arguments.value ?? "", count: fault.rowCount }));

  const wanted = new Map([...answered, ...asked].map((status) => [status.value, status]));
  const order = new Set([...before, ...asked].map(({ value }) => value));

  return [...order].flatMap((value) => wanted.get(value) ?? []);
}

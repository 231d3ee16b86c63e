import type { CommandType } from "@dakik/client/automation/v1/command_type";
import { Accordion, NumberInput, Select, SimpleGrid, TagsInput, Text, TextInput } from "@mantine/core";
import type { FormErrors, UseFormReturnType } from "@mantine/form";
import { t } from "i18next";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { DateTimeInput } from "../../schedule/DateTimeInput";
import { parseDuration } from "../../schedule/duration";
import { formatDuration } from "../../shared/format";
import { type JobDraft, splitList, validFromOf } from "./draft";

const advanced = /^(valid|retry|ackTimeout|maxLateness|priority|backlog)/;

/** Refuses what could not even be put in a request. The server checks the rest. */
export function checkDurations({ retry, ackTimeout, maxLateness }: JobDraft): FormErrors {
  const check = (...texts: string[]): string | null =>
    texts.every((text) => text === "" || parseDuration(text)) ? null : t("jobs:notDuration");

  return {
    "retry.delays": check(...splitList(retry.delays)),
    ackTimeout: check(ackTimeout.trim()),
    maxLateness: check(maxLateness.trim()),
  };
}

interface Props {
  form: UseFormReturnType<JobDraft>;
  /** The zone in which the job is read. */
  zone: string;
  type?: CommandType;
}

/** The settings that most jobs leave alone. They stay folded unless one of them is refused. */
export function AdvancedFields({ form, zone, type }: Props): ReactNode {
  const { t } = useTranslation("jobs");
  const [open, setOpen] = useState(false);

  if (!open && Object.keys(form.errors).some((path) => advanced.test(path))) {
    setOpen(true);
  }

  const { retry, ackTimeout, maxLateness } = form.values;
  const lateness = type?.maxLateness ? formatDuration(type.maxLateness) : t("noLimit");

  return (
    <Accordion
      variant="contained"
      transitionDuration={0}
      value={open ? "advanced" : null}
      onChange={(value) => setOpen(value !== null)}
    >
      <Accordion.Item value="advanced" bg="var(--mantine-color-body)">
        <Accordion.Control>
          <Text fw={650}>{t("advanced")}</Text>
          <Text size="xs" c="dimmed">
            {t("advancedHint")}
          </Text>
        </Accordion.Control>

        <Accordion.Panel>
          <SimpleGrid cols={{ base: 1, sm: 2 }}>
            <DateTimeInput
              label={t("validFrom")}
              placeholder={t("notSet")}
              clearable
              zone={zone}
              {...form.getInputProps("validFrom")}
              value={validFromOf(form.values, zone)}
              onChange={(validFrom) => form.setValues({ validFrom, firstDay: "" })}
            />
            <DateTimeInput
              label={t("validTo")}
              placeholder={t("notSet")}
              clearable
              zone={zone}
              endOfDay
              {...form.getInputProps("validTo")}
            />

            <TextInput
              label={t("delays")}
              description={t("delaysHint") + formatTyped(retry.delays)}
              placeholder={t("noRetries")}
              autoCapitalize="none"
              {...form.getInputProps("retry.delays")}
            />
            <TagsInput
              label={t("codes")}
              description={t("codesHint")}
              data={["ACK_TIMEOUT"]}
              disabled={splitList(retry.delays).length === 0}
              {...form.getInputProps("retry.nonRetryableCodes")}
            />

            <TextInput
              label={t("ackTimeout")}
              description={t("ackTimeoutHint") + formatTyped(ackTimeout)}
              placeholder="1m"
              autoCapitalize="none"
              {...form.getInputProps("ackTimeout")}
            />
            <TextInput
              label={t("maxLateness")}
              description={t("maxLatenessHint") + formatTyped(maxLateness)}
              placeholder={t("ofType", { lateness })}
              autoCapitalize="none"
              {...form.getInputProps("maxLateness")}
            />

            <NumberInput
              label={t("priority")}
              description={t("priorityHint")}
              placeholder="100"
              allowDecimal={false}
              min={-(2 ** 31)}
              max={2 ** 31 - 1}
              clampBehavior="strict"
              {...form.getInputProps("priority")}
            />
            <Select
              label={t("backlog")}
              description={t("backlogHint")}
              data={(["KEEP_LATEST", "KEEP_ALL"] as const).map((value) => ({ value, label: t(`keep.${value}`) }))}
              allowDeselect={false}
              {...form.getInputProps("backlog")}
            />
          </SimpleGrid>
        </Accordion.Panel>
      </Accordion.Item>
    </Accordion>
  );
}

// Says the typed durations back: to a Turkish reader, "1s" looks like an hour.
function formatTyped(text: string): string {
  const durations = splitList(text).flatMap((item) => (item === "0" ? [] : (parseDuration(item) ?? [])));

  return durations.length > 0 ? ` (${durations.map((duration) => formatDuration(duration)).join(", ")})` : "";
}

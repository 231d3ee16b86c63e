import { useQuery } from "@connectrpc/connect-query";
import { violationsOf } from "@dakik/client";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { SettingsSchema } from "@dakik/client/notification/v1/settings";
import {
  Alert,
  Box,
  Button,
  Checkbox,
  Group,
  Paper,
  Radio,
  SimpleGrid,
  Stack,
  Textarea,
  TextInput,
} from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { TriangleAlert } from "lucide-react";
import { type ReactNode, useRef, useState } from "react";
import { useTranslation } from "react-i18next";
import { FieldError } from "../../shared/ErrorAlert";
import { QueryState } from "../../shared/QueryState";
import { noLiveRefresh } from "../../shared/queries";
import { useAction } from "../../shared/useAction";
import { MailHeader } from "../MailHeader";
import { SaveBar } from "../settings/SaveBar";
import { useSettingsForm } from "../settings/useSettingsForm";
import { type MailConfig, useMailConfig } from "../useMailConfig";
import { fieldsOf, formats, type Greeting, greetingOf, orBuiltIn } from "./draft";
import { MarkdownHelp, Placeholders } from "./Help";
import { Images } from "./Images";
import { withImage } from "./imageText";
import { Preview } from "./Preview";
import { TestDialog } from "./TestDialog";

const { previewMail, updateSettings } = NotificationService.method;

export function TemplatePage(): ReactNode {
  const query = useMailConfig();

  return (
    <>
      <MailHeader section="template" />
      <QueryState query={query}>{(config) => <Editor config={config} />}</QueryState>
    </>
  );
}

function Editor({ config: { settings, readiness } }: { config: MailConfig }): ReactNode {
  const { t } = useTranslation("mail");
  const [testing, setTesting] = useState(false);
  const [bare, setBare] = useState(false);
  const cursor = useRef(0);

  const edit = useSettingsForm(settings, (stored) => orBuiltIn(greetingOf(stored), readiness));
  const { form } = edit;

  const save = useAction(updateSettings, {
    form,
    fieldPaths: { settings: "" },
    done: t("edit.saved"),
    onDone: (response) => edit.startFrom(response.settings),
  });

  const person = bare ? { name: t("template.sampleName"), email: "name@example.org" } : undefined;
  const draftOf = (greeting: Greeting) => ({ ...fieldsOf(orBuiltIn(greeting, readiness)), person });

  const [debounced] = useDebouncedValue(form.values, 400);
  const preview = useQuery(
    previewMail,
    { draft: draftOf(debounced) },
    // Each answer holds the images, and each pause in typing brings another.
    { placeholderData: keepPreviousData, gcTime: 0, ...noLiveRefresh },
  );
  const violations = violationsOf(preview.error);

  function field(name: keyof Greeting) {
    const own = violations.filter(({ field }) => field === `draft.${SettingsSchema.field[name].name}`);

    return {
      label: t(`field.${name}`),
      ...form.getInputProps(name),
      error: form.errors[name] ?? (own.length > 0 && <FieldError error={preview.error} violations={own} />),
    };
  }

  function insertImage(line: string): void {
    const { bodyTemplate } = orBuiltIn(form.getValues(), readiness);

    form.setValues({
      bodyFormat: "MARKDOWN",
      bodyTemplate: withImage(bodyTemplate, line, Math.min(cursor.current, bodyTemplate.length)),
    });
  }

  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: "start", gridTemplateRows: "auto 1fr" }}>
      <Paper withBorder p="md" miw={0}>
        <form onSubmit={form.onSubmit((values) => save.send(edit.request(fieldsOf(values))))} noValidate>
          <Stack>
            <TextInput placeholder={readiness.builtInSubjectTemplate} {...field("subjectTemplate")} />

            <Radio.Group {...field("bodyFormat")}>
              <Group mt={4}>
                {formats.map((format) => (
                  <Radio key={format} value={format} label={t(`format.${format}`)} />
                ))}
              </Group>
            </Radio.Group>

            <Textarea
              description={t("template.bodyHint")}
              placeholder={readiness.builtInBodyTemplate}
              autosize
              minRows={9}
              maxRows={24}
              {...field("bodyTemplate")}
              onBlur={({ currentTarget }) => {
                cursor.current = currentTarget.selectionEnd;
              }}
            />

            <Images language={settings.language} onInsert={insertImage} />

            <TextInput description={t("template.senderHint")} {...field("senderName")} />
            <TextInput
              description={t("template.replyHint")}
              inputMode="email"
              autoCapitalize="none"
              {...field("replyTo")}
            />

            <SaveBar edit={edit} action={save}>
              <Button variant="default" disabled={violations.length > 0} onClick={() => setTesting(true)}>
                {t("test.open")}
              </Button>
            </SaveBar>
          </Stack>
        </form>
      </Paper>

      <Box miw={0} pos={{ md: "sticky" }} top="4.5rem" style={{ gridRow: "span 2" }}>
        <Preview query={preview} broken={violations.length > 0}>
          <Checkbox label={t("template.bare")} radius="sm" checked={bare} onChange={() => setBare(!bare)} />
        </Preview>
      </Box>

      <Stack miw={0}>
        {!readiness.optOutLinks && (
          <Alert role="status" color="yellow" icon={<TriangleAlert size={18} />} py="xs">
            {t("template.noOptOut")}
          </Alert>
        )}

        {form.values.bodyFormat === "MARKDOWN" && <MarkdownHelp />}
        <Placeholders />
      </Stack>

      {testing && <TestDialog draft={draftOf(form.values)} onClose={() => setTesting(false)} />}
    </SimpleGrid>
  );
}

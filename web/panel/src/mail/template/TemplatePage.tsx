import { useQuery } from "@connectrpc/connect-query";
import { reasonOf, violationsOf } from "@dakik/client";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Box, Button, Checkbox, Paper, SimpleGrid, Stack, Text, Textarea, TextInput, Title } from "@mantine/core";
import { useDebouncedValue } from "@mantine/hooks";
import { keepPreviousData } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";
import { useTranslation } from "react-i18next";
import { FieldError } from "../../shared/ErrorAlert";
import { QueryState } from "../../shared/QueryState";
import { noLiveRefresh } from "../../shared/queries";
import { useAction } from "../../shared/useAction";
import { MailHeader } from "../MailHeader";
import { MailView } from "../MailView";
import { SaveBar } from "../settings/SaveBar";
import { useSettingsForm } from "../settings/useSettingsForm";
import { type MailConfig, useMailConfig } from "../useMailConfig";
import { Placeholders } from "./Placeholders";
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

  // An empty template means the built-in one, which is shown so that it can be edited.
  const builtIn = { subjectTemplate: readiness.builtInSubjectTemplate, bodyTemplate: readiness.builtInBodyTemplate };

  const orBuiltIn = (given: typeof builtIn): typeof builtIn => ({
    subjectTemplate: given.subjectTemplate || builtIn.subjectTemplate,
    bodyTemplate: given.bodyTemplate || builtIn.bodyTemplate,
  });

  const edit = useSettingsForm(settings, orBuiltIn);
  const { form } = edit;

  const save = useAction(updateSettings, {
    form,
    fieldPaths: { settings: "" },
    done: t("edit.saved"),
    onDone: (response) => edit.startFrom(response.settings),
  });

  const [debounced] = useDebouncedValue(form.values, 400);
  const person = bare ? { name: t("template.sampleName"), email: "name@example.org" } : undefined;
  const preview = useQuery(
    previewMail,
    { draft: { ...orBuiltIn(debounced), person } },
    { placeholderData: keepPreviousData, ...noLiveRefresh },
  );
  const violations = violationsOf(preview.error);

  function errorOf(name: keyof typeof builtIn, path: string): ReactNode {
    const own = violations.filter(({ field }) => field === `draft.${path}`);

    return form.errors[name] ?? (own.length > 0 && <FieldError reason={reasonOf(preview.error)} violations={own} />);
  }

  return (
    <SimpleGrid cols={{ base: 1, md: 2 }} style={{ alignItems: "start" }}>
      <Paper withBorder p="md">
        <form onSubmit={form.onSubmit((values) => save.send(edit.request(values)))} noValidate>
          <Stack>
            <TextInput
              label={t("field.subjectTemplate")}
              placeholder={builtIn.subjectTemplate}
              {...form.getInputProps("subjectTemplate")}
              error={errorOf("subjectTemplate", "subject_template")}
            />
            <Textarea
              label={t("field.bodyTemplate")}
              description={t("template.bodyHint")}
              placeholder={builtIn.bodyTemplate}
              autosize
              minRows={9}
              maxRows={24}
              {...form.getInputProps("bodyTemplate")}
              error={errorOf("bodyTemplate", "body_template")}
            />

            <SaveBar edit={edit} action={save}>
              <Button variant="default" onClick={() => setTesting(true)}>
                {t("test.open")}
              </Button>
            </SaveBar>
          </Stack>
        </form>
      </Paper>

      <Box style={{ gridRow: "span 2" }}>
        <Stack gap="xs">
          <Title order={2}>{t("preview.title")}</Title>
          <Checkbox label={t("template.bare")} radius="sm" checked={bare} onChange={() => setBare(!bare)} />

          {violations.length > 0 ? (
            <Text c="dimmed">{t("template.broken")}</Text>
          ) : (
            <QueryState query={preview}>{({ mail }) => <MailView mail={mail} />}</QueryState>
          )}
        </Stack>
      </Box>

      <Placeholders />

      {testing && <TestDialog draft={{ ...orBuiltIn(form.values), person }} onClose={() => setTesting(false)} />}
    </SimpleGrid>
  );
}

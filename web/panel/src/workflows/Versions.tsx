import type { Workflow, WorkflowVersion } from "@dakik/client/workflow/v1/workflow";
import { WorkflowService } from "@dakik/client/workflow/v1/workflow_service";
import { Badge, Group, Select, Stack, Text, Title } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { Equal, GitCompareArrows } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import type { Column } from "../shared/DataTable";
import { DiffView } from "../shared/DiffView";
import { Empty } from "../shared/Empty";
import { ButtonLink, TextLink } from "../shared/links";
import { PagedTable } from "../shared/PagedTable";
import { QueryState } from "../shared/QueryState";
import { Section } from "../shared/Section";
import { useFilters } from "../shared/search";
import { Time } from "../shared/Time";
import { parseVersion, useVersion } from "../workflow-definition/definition";
import { diffWorkflows } from "./diff";

export function Versions({ name, current }: { name: string; current: number }): ReactNode {
  const { t } = useTranslation(["workflows", "shared"]);

  const columns: Column<WorkflowVersion>[] = [
    {
      header: t("version"),
      cell: ({ version }) => (
        <Group gap="xs">
          <TextLink to="/workflows/$name" params={{ name }} search={{ version: String(version) }} fw={600}>
            {t("versionNumber", { version })}
          </TextLink>
          {version === current && <Badge>{t("versions.current")}</Badge>}
        </Group>
      ),
    },
    { header: t("versions.appliedBy"), cell: (row) => row.appliedBy },
    { header: t("versions.appliedAt"), cell: (row) => <Time value={row.appliedAt} /> },
    {
      header: t("shared:actions"),
      kind: "actions",
      cell: ({ version }) =>
        version > 1 && (
          <ButtonLink
            to="/workflows/$name"
            params={{ name }}
            search={{ tab: "versions", from: String(version - 1), to: String(version) }}
            size="xs"
            variant="default"
          >
            {t("versions.changes")}
          </ButtonLink>
        ),
    },
  ];

  return (
    <Stack gap="xl">
      {current > 1 ? (
        <Comparison name={name} current={current} />
      ) : (
        <Empty icon={GitCompareArrows} title={t("versions.onlyOne")} hint={t("versions.onlyOneHint")} />
      )}

      <Section title={t("versions.history")} hint={t("versions.historyHint")}>
        <PagedTable
          label={t("versions.history")}
          method={WorkflowService.method.listWorkflowVersions}
          request={{ workflow: name, pageSize: 10 }}
          rows={(page) => page.versions}
          rowKey={(row) => row.version}
          columns={columns}
          empty={null}
        />
      </Section>
    </Stack>
  );
}

/** A select's choices, newest first. */
export function useVersionChoices(current: number): { value: string; label: string }[] {
  const { t } = useTranslation("workflows");

  return Array.from({ length: current }, (_, back) => ({
    value: String(current - back),
    label: t("versionNumber", { version: current - back }),
  }));
}

function Comparison({ name, current }: { name: string; current: number }): ReactNode {
  const { t } = useTranslation("workflows");
  const filters = useFilters(useSearch({ from: "/shell/workflows/$name" }));
  const choices = useVersionChoices(current);

  const chosen = {
    from: parseVersion(filters.values.from) ?? current - 1,
    to: parseVersion(filters.values.to) ?? current,
  };

  const older = useVersion(name, chosen.from);
  const newer = useVersion(name, chosen.to);

  const pickers = (["from", "to"] as const).map((side) => (
    <Select
      key={side}
      label={t(`versions.${side}`)}
      data={choices}
      value={String(chosen[side])}
      onChange={(value) => filters.set(side, value)}
      allowDeselect={false}
      w="9.5rem"
    />
  ));

  return (
    <Section title={t("versions.compare")} controls={<Group gap="xs">{pickers}</Group>}>
      <QueryState query={older}>
        {({ workflow: before }) => (
          <QueryState query={newer}>
            {({ workflow: after }) => before && after && <Differences before={before} after={after} />}
          </QueryState>
        )}
      </QueryState>
    </Section>
  );
}

function Differences({ before, after }: { before: Workflow; after: Workflow }): ReactNode {
  const { t } = useTranslation("workflows");
  const differences = diffWorkflows(before, after);

  if (differences.length === 0) {
    return <Empty icon={Equal} title={t("versions.same")} />;
  }

  return (
    <Stack>
      {differences.map(({ part, step, ...texts }) => (
        <Stack key={`${part} ${step}`} gap={4}>
          <Group gap="xs">
            <Title order={3} miw={0}>
              {t(`versions.part.${part}`, { step })}
            </Title>
            <Text c="dimmed">
              {t(!texts.before ? "versions.added" : !texts.after ? "versions.removed" : "versions.changed")}
            </Text>
          </Group>
          <DiffView {...texts} />
        </Stack>
      ))}
    </Stack>
  );
}

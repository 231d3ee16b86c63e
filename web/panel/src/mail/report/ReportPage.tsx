import { useQuery } from "@connectrpc/connect-query";
import { NotificationService } from "@dakik/client/notification/v1/notification_service";
import { Button, Group, Stack, Title } from "@mantine/core";
import { useSearch } from "@tanstack/react-router";
import { CalendarOff, ChevronLeft, ChevronRight, Printer } from "lucide-react";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { Empty } from "../../shared/Empty";
import { ButtonLink } from "../../shared/links";
import { QueryState } from "../../shared/QueryState";
import { clientOf } from "../../shared/queries";
import { ExportMenu } from "../../spreadsheet/ExportMenu";
import { MailHeader } from "../MailHeader";
import { addMonths, formatMonth, isMonth } from "./month";
import { ReportDays } from "./ReportDays";
import { ReportSums } from "./ReportSums";

export function ReportPage(): ReactNode {
  const { t } = useTranslation("mail");
  const { month: inUrl = "" } = useSearch({ from: "/shell/mail/report" });
  const asked = isMonth(inUrl) ? inUrl : "";
  const query = useQuery(NotificationService.method.getReport, { month: asked });

  // Only the server knows which month it is in the daily mail's zone.
  const month = asked || query.data?.report?.month;

  return (
    <>
      <MailHeader section="report">
        <Button variant="default" leftSection={<Printer size={16} />} onClick={() => print()}>
          {t("report.print")}
        </Button>
        {month && (
          <ExportMenu
            name={`${t("report.file")}-${month}`}
            heading={t("report.export")}
            chunks={(separator) => clientOf(NotificationService).exportReport({ month, separator })}
          />
        )}
      </MailHeader>

      <Stack>
        {month && (
          <Group gap="xs">
            <MonthLink month={addMonths(month, -1)} icon={<ChevronLeft size={16} />} />
            <MonthLink month={addMonths(month, 1)} icon={<ChevronRight size={16} />} />
            <Title order={2} fz="xl">
              {formatMonth(month)}
            </Title>
          </Group>
        )}

        <QueryState query={query}>
          {({ report }) =>
            report?.days.length ? (
              <>
                <ReportSums report={report} />
                <ReportDays report={report} />
              </>
            ) : (
              <Empty icon={CalendarOff} title={t("report.empty")} />
            )
          }
        </QueryState>
      </Stack>
    </>
  );
}

function MonthLink({ month, icon }: { month: string; icon: ReactNode }): ReactNode {
  return (
    <ButtonLink to="/mail/report" search={{ month }} variant="default" px="xs" aria-label={formatMonth(month)}>
      {icon}
    </ButtonLink>
  );
}

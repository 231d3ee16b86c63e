import "dayjs/locale/tr";

import { TransportProvider } from "@connectrpc/connect-query";
import { MantineProvider } from "@mantine/core";
import { DatesProvider } from "@mantine/dates";
import { Notifications } from "@mantine/notifications";
import { QueryClientProvider } from "@tanstack/react-query";
import { RouterProvider } from "@tanstack/react-router";
import type { ReactNode } from "react";
import { useTranslation } from "react-i18next";
import { useFocusRecovery } from "../shared/focus";
import { queryClient, transport } from "../shared/queries";
import { router } from "./router";
import { colors, theme } from "./theme";

export function App(): ReactNode {
  const { i18n } = useTranslation();

  useFocusRecovery();

  return (
    <MantineProvider theme={theme} cssVariablesResolver={colors} defaultColorScheme="auto">
      <TransportProvider transport={transport}>
        <QueryClientProvider client={queryClient}>
          <DatesProvider settings={{ locale: i18n.language }}>
            <RouterProvider router={router} />
          </DatesProvider>
          <Notifications />
        </QueryClientProvider>
      </TransportProvider>
    </MantineProvider>
  );
}

import { Button } from "@mantine/core";
import { useDidUpdate, useDocumentVisibility } from "@mantine/hooks";
import { Pause, Radio } from "lucide-react";
import { type ReactNode, useEffect, useState } from "react";
import { useTranslation } from "react-i18next";
import { queryClient } from "../shared/queries";

const everyMilliseconds = 3000;

/** Refreshes whatever is on the screen, and is the button that pauses that. A hidden tab asks for nothing. */
export function LiveRefresh(): ReactNode {
  const { t } = useTranslation("shell");
  const [live, setLive] = useState(true);
  const running = useDocumentVisibility() === "visible" && live;

  useEffect(() => {
    const timer = running ? setInterval(refresh, everyMilliseconds) : undefined;

    return () => clearInterval(timer);
  }, [running]);

  useDidUpdate(() => {
    if (running) {
      refresh();
    }
  }, [running]);

  return (
    <Button
      size="compact-sm"
      variant={live ? "subtle" : "light"}
      color={live ? undefined : "orange"}
      leftSection={live ? <Radio size={16} /> : <Pause size={16} />}
      title={t(live ? "pauseHint" : "resumeHint")}
      onClick={() => setLive(!live)}
    >
      {t(live ? "live" : "paused")}
    </Button>
  );
}

function refresh(): void {
  // A slow answer is waited for, not asked for again.
  void queryClient.refetchQueries(
    { type: "active", predicate: (query) => query.meta?.live !== false },
    { cancelRefetch: false },
  );
}

import { Anchor, AppShell, Box, Burger, Group } from "@mantine/core";
import { useDidUpdate, useDisclosure } from "@mantine/hooks";
import { Link, useLocation } from "@tanstack/react-router";
import { type ReactNode, useRef } from "react";
import { flushSync } from "react-dom";
import { useTranslation } from "react-i18next";
import { AlertsBanner } from "../alerts/area";
import { MailBanner } from "../mail/area";
import { focusElement } from "../shared/focus";
import { Logo } from "../shared/Logo";
import { Preferences } from "../shared/Preferences";
import { Account } from "./Account";
import classes from "./Layout.module.css";
import { LiveRefresh } from "./LiveRefresh";
import { Navigation } from "./Navigation";

export function Layout({ children }: { children: ReactNode }): ReactNode {
  const { t } = useTranslation("shell");
  const [menuOpen, menu] = useDisclosure();
  const { pathname, hash } = useLocation();
  const content = useRef<HTMLElement>(null);
  const burger = useRef<HTMLButtonElement>(null);

  // The keyboard and the screen reader start each new page at its content, as they would after a full load.
  useDidUpdate(() => focusElement(content.current), [pathname]);
  useDidUpdate(() => focusElement(document.getElementById(hash)), [hash]);

  function closeMenu(next: HTMLElement | null): void {
    // The open menu hides the content, which could not take the focus.
    flushSync(menu.close);
    focusElement(next);
  }

  return (
    <AppShell
      header={{ height: 52 }}
      navbar={{ width: 224, breakpoint: "md", collapsed: { mobile: !menuOpen } }}
      padding={{ base: "sm", sm: "xl" }}
      transitionDuration={0}
      onKeyDown={({ key }) => key === "Escape" && menuOpen && closeMenu(burger.current)}
    >
      <Anchor component="button" className={classes.skip} onClick={() => closeMenu(content.current)}>
        {t("skip")}
      </Anchor>

      <AppShell.Header>
        <Group h="100%" px={{ base: "sm", md: "lg" }} gap={6} wrap="nowrap">
          <Burger
            ref={burger}
            opened={menuOpen}
            onClick={menu.toggle}
            hiddenFrom="md"
            size="sm"
            aria-label={t("menu")}
            aria-expanded={menuOpen}
          />
          <Link to="/" className={classes.home}>
            <Logo />
          </Link>
          <LiveRefresh />
          <Preferences />
        </Group>
      </AppShell.Header>

      <AppShell.Navbar aria-label={t("navigation")} className={classes.navbar} data-open={menuOpen}>
        <Navigation onChoose={() => closeMenu(content.current)} />
        <Account />
      </AppShell.Navbar>

      <AppShell.Main ref={content} tabIndex={-1} className={classes.content}>
        <Box maw={1280} mx="auto" pt={{ base: "xs", sm: 0 }}>
          <MailBanner />
          <AlertsBanner />
          {children}
        </Box>
      </AppShell.Main>
    </AppShell>
  );
}

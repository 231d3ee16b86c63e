package rosterfile

import (
	"slices"
	"strings"
)

var (
	leavingWords = slices.Concat(deathWords, newWords([]string{
		"terminated", "resigned", "retired", "dismissed", "ayrıldı", "ayrılmış", "istifa", "müstafi", "emekli", "fesih", "feshi", "ihraç",
	}))
	// These are also in the names of units, and in how people came.
	reasonWords   = newWords([]string{"nakil", "naklen", "emeklilik"})
	leavingValues = newWords(inactiveWords, []string{"nakil", "emeklilik"})
	pensionFund   = newWords([]string{"emekli sandığı"})

	leavingHeaderWords = newWords([]string{"leaving", "termination", "exit", "ayrılış", "ayrılma", "çıkış"})
	dateWords          = newWords([]string{"date", "tarih", "tarihi", "tar"})
	holidayWords       = newWords([]string{"izin", "izne", "izine"})
)

func speaksOfLeaving(header string) bool {
	return leavingHeaderWords.in(header) && !holidayWords.in(header)
}

// watchStatus looks for any sign of leaving in a file with no status.
func watchStatus(header string, has func(string) bool) func(string) bool {
	switch {
	case has("status") || speaksOfDeath(header):
		return nil
	case leavingWords.in(header):
		return func(text string) bool { return yesValues.has(text) || saysLeft(text) }
	case speaksOfLeaving(header):
		return func(text string) bool { return reasonWords.in(text) || saysLeft(text) }
	default:
		return saysLeft
	}
}

func saysLeft(text string) bool {
	return leavingValues.has(text) || leavingWords.in(text) && !pensionFund.within(text)
}

// watchDeath looks, beside a status, only for a plain death, since notes and marital statuses speak of other people.
func watchDeath(header string, has func(string) bool) func(string) bool {
	switch {
	case speaksOfDeath(header):
		return isMark
	case has("status"):
		return deathValues.has
	default:
		return nil
	}
}

// watchLeavingDate looks for what may be a leaving date in a file with none.
func watchLeavingDate(header string, has func(string) bool) func(string) bool {
	if has("leaving_date") || !dateWords.in(header) || !speaksOfLeaving(header) {
		return nil
	}

	return func(text string) bool { return strings.ContainsAny(text, "123456789") }
}

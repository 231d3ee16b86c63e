package smtp

import (
	"errors"
	"fmt"
	"net/textproto"
	"regexp"
	"slices"
	"strings"
	"unicode"
)

const (
	codeOK      = 250
	codeClosing = 421

	maxReplyLength = 1000
)

var (
	// An enhanced code (RFC 3463) opens a line. Some gateways put a # before it, and qmail ends with "(#5.7.1)".
	enhancedCodePattern = regexp.MustCompile(`(?m)(?:^#?|\(#)([245]\.\d{1,3}\.\d{1,3})(?:[\s):]|$)`)

	// senderCodes mean the sender's address (5.1.7, 5.1.8), Gmail's daily limit (5.4.5) or, at Microsoft 365, the
	// sender's daily limit (5.1.90) and its throttling or its right to send as From (5.2.251 to 5.2.255).
	senderCodes = []string{"5.1.7", "5.1.8", "5.1.90", "5.2.251", "5.2.252", "5.2.253", "5.2.254", "5.2.255", "5.4.5"}

	// Where the code is too vague, the words decide. Addresses, hosts and links are not words, and Postfix's "User
	// unknown in relay recipient table" is not about relaying.
	addressPattern  = regexp.MustCompile(`<[^>]*>|\S*@\S*`)
	nonWordPattern  = regexp.MustCompile(`\S+\.\w\S*|relay recipient table`)
	submissionWords = regexp.MustCompile(`storedrv\.submission|sendasdenied|submissionquota`)
	senderWords     = regexp.MustCompile(`\b(?:relay|rcpthosts|sender|sending|(?:un)?authenticat|auth\b)`)
	limitWords      = regexp.MustCompile(`quota|\blimit|too many|throttl`)
	storageWords    = regexp.MustCompile(`quota|storage|disk|space|mailbox|inbox`)
	recipientWords  = regexp.MustCompile(`user|recipient|mailbox|inbox`)
	noMailboxWords  = regexp.MustCompile(`mailbox|inbox|unrouteable|(?:unknown|no such|invalid|know this) (?:user|recipient|address)|` +
		`(?:user|recipient|address|account) (?:unknown|not found|not local|does ?n.t exist)`)
)

// reply is a server's answer. The zero value is none.
type reply struct {
	code int
	text string
}

func asReply(err error) (reply, bool) {
	if answer, ok := errors.AsType[*textproto.Error](err); ok {
		return reply{answer.Code, answer.Msg}, true
	}

	return reply{}, false
}

// String is one line of valid UTF-8, of a length that is fit to store.
func (r reply) String() string {
	text := strings.Map(func(char rune) rune {
		if unicode.IsControl(char) {
			return ' '
		}

		return char
	}, fmt.Sprintf("%d %s", r.code, r.text))

	return strings.TrimSpace(strings.ToValidUTF8(text[:min(len(text), maxReplyLength)], ""))
}

func (r reply) codes() string {
	return strings.TrimSpace(fmt.Sprintf("%d %s", r.code, r.enhancedCode()))
}

func (r reply) enhancedCode() string {
	if match := enhancedCodePattern.FindStringSubmatch(r.text); match != nil {
		return match[1]
	}

	return ""
}

func (r reply) isNegative() bool {
	return r.code >= 400 && r.code < 600
}

// blame says whom a reply holds at fault.
type blame int

const (
	// blameNobody is a reply that is not a permanent refusal.
	blameNobody blame = iota
	blameSender
	blameMailbox
	// blameUnclear may be this person's alone, as a policy is, or everybody's, as a blacklisted sender's is.
	blameUnclear
)

func (r reply) blames(step step) blame {
	if r.code/100 != 5 {
		return blameNobody
	}

	text := addressPattern.ReplaceAllString(strings.ToLower(r.text), " ")
	words := nonWordPattern.ReplaceAllString(text, " ")

	enhanced := r.enhancedCode()
	ofMailbox := strings.HasPrefix(enhanced, "5.1.") || strings.HasPrefix(enhanced, "5.2.")
	vague := enhanced == "" || strings.HasSuffix(enhanced, ".0")
	ofSender := senderWords.MatchString(words)
	recipientIsFull := recipientWords.MatchString(words) && storageWords.MatchString(words)

	switch {
	case step == stepSender, slices.Contains(senderCodes, enhanced), submissionWords.MatchString(text):
		return blameSender
	case ofMailbox && !vague:
		return blameMailbox
	case limitWords.MatchString(words) && (ofSender || !recipientIsFull):
		return blameSender
	case ofSender || step != stepRecipient:
		return blameUnclear
	case enhanced == "5.4.1", vague && noMailboxWords.MatchString(words): // The code is Microsoft 365's "no such recipient".
		return blameMailbox
	default:
		return blameUnclear
	}
}

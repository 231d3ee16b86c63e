package server_test

import (
	"math"
	"slices"
	"strings"
)

const (
	firstSecond = -62135596800 // of the year 1
	lastSecond  = 253402300799 // of the year 9999
)

var (
	edgeIntegers = []int64{
		math.MinInt64, math.MinInt32, -32769, -1, 0, 1, 2, 62, 1000, 1001, 32768, math.MaxInt32, math.MaxInt32 + 1, 1<<53 + 1, math.MaxInt64,
	}
	edgeNumbers = []float64{
		math.NaN(), math.Inf(1), math.Inf(-1), math.MaxFloat64, -math.MaxFloat64, math.SmallestNonzeroFloat64, math.Copysign(0, -1),
		-1, 0.1, 1e-300, 1e9, 1e12, 1 << 63, 1e39,
	}
	edgeInstants = []int64{
		math.MinInt64, firstSecond - 1, firstSecond, firstSecond, firstSecond + 1, -1, 0, 1 << 31, 9223372037,
		lastSecond - 86400, lastSecond, lastSecond, lastSecond + 1, math.MaxInt64,
	}
	// 9223372037 seconds are past the range of time.Duration, and 315576000000 are the most that protobuf allows.
	edgeSeconds = []int64{math.MinInt64, -315576000000, -1, 0, 0, 0, 1, 86400, 31622400, 9223372036, 9223372037, 315576000000, math.MaxInt64}
	edgeNanos   = []int32{0, 0, 0, 0, 0, 1, 999, 1_000_001, 999_999_999, 999_999_999, -1, 1_000_000_000}

	edgeTexts = []string{
		"", " ", "\x00", "a\x00b", notUTF8, `\u0000`, `\`, `\.`, "%", "_", `%\`, "(", "[a-", ".*", "'", `"`, "'; --", "$1", "{", "{}", "${", "%!s%n",
		"\r\nBcc: x@example.org", "\t", "\x1b[2J", "\x7f", "\u0085", "\u2028", "\ufeff", "\ufffd", "\uffff", "\U0010ffff", "\u202eabc", "\u200b",
		"İ", "ı", "ß", "ẞ", "ǅ", "K", "Ⱥ", "e\u0301\u0301", "\u0301", "👩‍🌾", "٣", "=1+1", "<b>", "../..", "//example.com", ".", "-", "*",
		"null", "NULL", "0", "-1", "1e999", "NaN", "9223372036854775808", "__proto__",
	}
	edgeJSON = []string{
		"null", "true", "[]", "{}", "[null]", `""`, "-1", "0", "1.5", "1e999", "2147483647", "2147483648", "-2147483648", "9223372036854775807",
		"-9223372036854775808", `"NaN"`, `"\u0000"`, `"\u0000"`, `"a\u0000"`, `"\ud800"`, `"%"`, `1,"unknown":1`, `"0000-01-01T00:00:00Z"`,
		`"0001-01-01T00:00:00+23:59"`, `"9999-12-31T23:59:59.999999999-23:59"`, `"315576000000.999999999s"`, strings.Repeat("[", 20_000),
	}
	edgePaths = []string{
		"", "*", ".", "id", "etag", "name", "name.x", "device_id", "labels", "labels.farm", "retry", "retry.delays", "retry.", "command_type",
		"command_payload", "command_payload.litres", "schedule_type", "schedule_expr", "timezone", "enabled", "priority", "valid_to", "ack_timeout",
		"backlog", "approval_time", "allowed_domains", "language", "retention_days", "failure_alert_threshold", "body_template", "leap_day",
		"max_silence", "kinds", "channel", "webhook", "webhook.url", "webhook.format", "mail", "mail.addresses", "receivers",
	}
	edgeDates = []string{
		"0000-01-01", "0001-01-01", "9999-12-31", "10000-01-01", "2027-02-29", "2028-02-29", "2027-3-1", "-2027-03-01", "today", "infinity",
		"31.12.9999", "29/02", "2958465", "60", "0001-01-01T00:00:00+14:00", "9999-12-31T23:59:59-12:00", "9999-12-31T23:59:59.9999999Z",
		"0001-01-01T00:00:00Z", "9999-12-31T23:59:59Z", "9999-12-31 23:59", "2027-03-28 02:30",
	}
	edgeDurations = []string{
		"0s", "1s", "1ns", "-1s", "1.0000001s", "1m", "366d", "106751d", "106752d", "2562047h", "9223372036854775807s", "1e9h", "P1D", "none",
	}
	edgeCrons = []string{
		"* * * * *", "* * * * * *", "0 0 30 2 *", "0 0 29 2 1", "59 23 31 12 *", "*/0 * * * *", "5-1 * * * *", "0 0 L * *", "0 0 * * 5#5",
		"*/9223372036854775807 * * * *", ", * * * *", "@yearly", "@every 0s", "TZ=0", "CRON_TZ=UTC",
	}
	edgeExpressions = []string{
		"true", "false", "null", "1 / 0", "1.0 / 0.0", "0.0 / 0.0", "9223372036854775807 + 1", "18446744073709551615u", "input", "outputs",
		"input.missing", "input.note", "input.?x", "optional.none()", "input[input.note]", `'\x00'`, `{'\x00': 1}`, `input['\x00']`,
		`b'\xff'`, `string(b'\xff')`, `int('\x00')`, `timestamp('\x00')`, `'a'.matches('(\x00')`, `'%s'.format([b'\xff'])`, `'ş'.substring(9)`,
		`scheduled_at.getHours('\x00')`, "scheduled_at", "timestamp('9999-12-31T23:59:59Z') + duration('1h')", "duration('2562047h')",
		"type(1)", "{1: 2}", "[1][-1]", "dyn(1)", "[0.0 / 0.0]", "outputs.soak", "outputs[1]", "google.protobuf.Value{}", "google.protobuf.Any{}",
		"'", strings.Repeat("(", 900), strings.Repeat("[", 40) + strings.Repeat("]", 40), strings.Repeat("!", 1900) + "true",
	}
	edgeProtoWords = []string{
		"", "0", "-1", "1e999", "nan", "inf", "19000", "536870911", "9223372036854775807", "315576000000", "18446744073709551615", "Dose", "bytes",
		"bool", "uint64", "sfixed32", "float", "string", "optional", "group", "litres", "parts", "steps", "google.protobuf.Any", "min_items",
		`""`, `"\0"`, `"\xff"`, `"proto2"`, `"PUMP_STOP"`, `"litres"`, `"steps"`, `"../x.proto"`, `"google/protobuf/any.proto"`, "/*", "{",
		"/* \x00 */ string", "\n// \ufffd\u2028\nstring", `string x = 9 [json_name = "\0"]; string`, `string x = 9 [json_name = "\xff"]; string`,
		`string x = 9 [(buf.validate.field).string.pattern = "\xff("]; string`, `string x = 9 [(buf.validate.field).string = {in: "\xff"}]; string`,
		`double x = 9 [(buf.validate.field).double = {gt: nan, lt: inf}]; string`, `enum E { A = 0; B = -1; } E x = 9; string`,
		`int32 x = 9 [(buf.validate.field).cel = {id: "\xff", expression: "1 / this > 0"}]; string`,
		`int32 x = 9 [(buf.validate.field).string.min_len = 1]; string`,
	}
)

func edgeSchedulesLike(original string) []string {
	switch {
	case strings.Contains(original, "*"):
		return edgeCrons
	case strings.Contains(original, ":"):
		return edgeDates
	default:
		return edgeDurations
	}
}

// edgeTextsFor knows what a field or a column holds from its name.
func edgeTextsFor(name string) []string {
	switch name {
	case "date", "last_date", "holidays", "valid_from", "valid_to":
		return edgeDates
	case "ack_timeout", "max_lateness", "max_silence", "retry_delays":
		return edgeDurations
	case "when", "repeat_while":
		return edgeExpressions
	case "timezone":
		return []string{
			"Local", "utc", "Etc/GMT-14", "Etc/GMT+12", "Pacific/Apia", "Australia/Lord_Howe", "Africa/Monrovia", "Antarctica/Troll", "Europe",
			"europe/İstanbul", "../UTC", "/UTC", "+03:00", "posixrules", "right/UTC", "tzdata.zi", "Factory",
		}
	case "schedule_expr":
		return slices.Concat(edgeCrons, edgeDurations, edgeDates)
	case "approval_time", "notification_time", "reminder_time":
		return []string{"00:00", "23:59", "24:00", "9:5", "09:00:60", "-1:00", "09:00Z", "٠٩:٠٠"}
	case "month":
		return []string{"0000-01", "0001-01", "9999-12", "2027-13", "2027-3", "2027-03-01"}
	case "url":
		return []string{
			"http://", "http:", "//127.0.0.1", "127.0.0.1:1", "HTTP://LOCALHOST", "ftp://localhost", "http://localhost:0", "http://localhost:65536",
			"http://[::1", "http://[::1%25lo]/", "http://a:b@localhost/", "http://localhost/%", "http://localhost/ş ?a#b", "http://0x7f.1/",
		}
	case "email", "reply_to", "addresses":
		return []string{
			"@", "a@", "a@b", "A@EXAMPLE.ORG", "İ@example.org", "ayşe@example.org", "a@örnek.org", "a@xn--.org", "a@example.org.", "a@[::1]",
			`"a b"@example.org`, `"\"@"@example.org`, "A <a@example.org>", "a@example.org, b@example.org", "%_@example.org", "a@ß.example.org",
			"=?utf-8?q?=00?= <a@example.org>", strings.Repeat("a", 64) + "@example.org", strings.Repeat("a", 480) + "@example.org",
		}
	case "allowed_domains":
		return []string{"@example.org", "*.example.org", "EXAMPLE.ORG.", "örnek.org", "xn--", "a..b", "İ.org", strings.Repeat("ş.", 126) + "org"}
	case "subject_template", "body_template":
		return []string{
			"{{", "{{.}}", "{{.Missing}}", "{{.Name.X}}", "{{.Name 1}}", "{{nil}}", "{{$}}", `{{"\x00"}}`, `{{"\xff"}}`, "{{/* */}}", "{{.Unit}}",
			"{{if .Unit}}{{end}}", "{{if not}}{{end}}", "{{if eq .Name 1}}{{end}}", "{{range 1000000000}}{{end}}", `{{printf "%999999999d" 1}}`,
			`{{define "a"}}{{template "a"}}{{end}}{{template "a"}}`, "a\r\n.\r\n", "=?utf-8?q?=00?=",
			"![](logo)", "![{{.Name}}]({{.Unit}})", "[a]({{.Email}})", "<b>{{.Name}}", "`{{.Name}}", strings.Repeat(">", 5000),
		}
	case "device_id":
		templates := []string{"pump-1", "well-1", ":", ".", strings.Repeat("a", 21)}
		for _, expression := range edgeExpressions {
			templates = append(templates, "${"+expression+"}", "pump-1")
		}

		return templates
	case "command_type":
		return []string{"PUMP_STOP", "PUMP_START", "RESTART", "VALVE_CLOSE", "dose", "DOSE_1"}
	case "command_payload", "labels", "non_retryable_codes":
		return append([]string{`{"note": "\u0000"}`, `{"\u0000": ""}`, `["\ud800"]`, `{"litres": 1e308}`, `{"a": null}`, "=", "a=,a="}, edgeJSON...)
	case "priority":
		return edgeJSON
	case "encoding":
		return []string{"utf-16", "utf-16be", "windows-1254", "iso-2022-jp", "replacement", "x-user-defined", "utf-7", "ibm037", "gb18030"}
	case "request_id":
		return []string{"again"}
	default:
		return nil
	}
}

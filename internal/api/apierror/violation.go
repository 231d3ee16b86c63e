package apierror

import (
	"fmt"
	"regexp"
	"strconv"

	"buf.build/gen/go/bufbuild/protovalidate/protocolbuffers/go/buf/validate"
	"buf.build/go/protovalidate"
	"google.golang.org/protobuf/types/descriptorpb"
)

// patternAdvice says the contract's patterns in words. Each of them only limits which characters a text may have. The
// panel translates these messages by their wording.
var patternAdvice = map[string]string{
	`^[A-Za-z0-9_.:-]*$`: "use only the letters A to Z and a to z, digits, and _ . : -",
	`^[A-Za-z0-9_.-]*$`:  "use only the letters A to Z and a to z, digits, and _ . -",
	`^[^/+#\pZ\pC]*$`:    "use no spaces, no invisible characters, and none of / + #",
}

var decimalNumber = regexp.MustCompile(`\d+(\.\d+)?`)

// describe returns protovalidate's message, except where only a programmer could read that.
func describe(violation *protovalidate.Violation) string {
	message := violation.Proto.GetMessage()

	if violation.Proto.GetRuleId() == "string.pattern" {
		if pattern := violation.RuleValue.String(); patternAdvice[pattern] != "" {
			return fmt.Sprintf("must not contain %q; %s", firstRefused(pattern, violation.FieldValue.String()), patternAdvice[pattern])
		}
	}

	if isFloat(violation.Proto.GetField().GetElements()) {
		return decimalNumber.ReplaceAllStringFunc(message, shortenFloat)
	}

	return message
}

// firstRefused returns the first character of text that a pattern of patternAdvice does not allow.
func firstRefused(pattern, text string) string {
	allowed := regexp.MustCompile(pattern)

	for _, char := range text {
		if !allowed.MatchString(string(char)) {
			return string(char)
		}
	}

	return ""
}

// isFloat reports whether the path ends at a 32-bit float: a field, an item of a list or a value of a map.
func isFloat(path []*validate.FieldPathElement) bool {
	if len(path) == 0 {
		return false
	}

	last, float := path[len(path)-1], descriptorpb.FieldDescriptorProto_TYPE_FLOAT

	return last.GetFieldType() == float || last.GetValueType() == float
}

// shortenFloat undoes protovalidate's widening of a 32-bit float, which makes 7.300000190734863 of 7.3.
func shortenFloat(text string) string {
	number, err := strconv.ParseFloat(text, 64)
	if err != nil || float64(float32(number)) != number || strconv.FormatFloat(number, 'f', -1, 64) != text {
		return text
	}

	return strconv.FormatFloat(number, 'f', -1, 32)
}

// Package storable checks that PostgreSQL can store users' text and JSON.
package storable

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/types/known/structpb"
)

// MaxNesting is how many objects and arrays deep a user's JSON may be.
const MaxNesting = 32

// These follow the name of what they are about.
var (
	errNUL     = errors.New("holds U+0000, which cannot be stored")
	errTooDeep = fmt.Errorf("is nested more than %d levels deep", MaxNesting)
)

// CheckText refuses the text that PostgreSQL would.
func CheckText(text string) error {
	if strings.ContainsRune(text, 0) {
		return errNUL
	}

	return nil
}

// CheckStruct refuses JSON that is nested too deeply, or has a key or a string that CheckText refuses.
func CheckStruct(object *structpb.Struct) error {
	return checkValue(structpb.NewStructValue(object), 1)
}

func checkValue(value *structpb.Value, level int) error {
	if level > MaxNesting && (value.GetStructValue() != nil || value.GetListValue() != nil) {
		return errTooDeep
	}

	for key, member := range value.GetStructValue().GetFields() {
		if err := cmp.Or(CheckText(key), checkValue(member, level+1)); err != nil {
			return err
		}
	}

	for _, item := range value.GetListValue().GetValues() {
		if err := checkValue(item, level+1); err != nil {
			return err
		}
	}

	return CheckText(value.GetStringValue())
}

// Truncate cuts text from a device or a worker to a number of characters, and replaces the one that PostgreSQL cannot
// store.
func Truncate(text string, length int) string {
	return strings.ReplaceAll(fmt.Sprintf("%.*s", length, text), "\x00", "\uFFFD")
}

// Package notification sends the daily mail: once to each person, and only after approval.
package notification

package com.example.payments;

import io.millrace.extension.SqlFunction;

/** A scalar function. */
public final class Cards {
    private Cards() {}

    @SqlFunction(name = "LUHN_VALID", doc = "Whether a card number's check digit is right. Spaces are ignored.")
    public static boolean luhnValid(String number) {
        String digits = number.replace(" ", "");
        int sum = 0;
        for (int fromEnd = 0; fromEnd < digits.length(); fromEnd++) {
            int digit = digits.charAt(digits.length() - 1 - fromEnd) - '0';
            if (digit < 0 || digit > 9) {
                return false;
            }
            int weighted = fromEnd % 2 == 0 ? digit : 2 * digit;
            sum += weighted / 10 + weighted % 10;
        }
        return digits.length() > 1 && sum % 10 == 0;
    }
}

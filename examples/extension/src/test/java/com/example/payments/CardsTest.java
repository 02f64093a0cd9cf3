package com.example.payments;

import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;

class CardsTest {
    @Test
    void acceptsARightCheckDigit() {
        assertTrue(Cards.luhnValid("4111 1111 1111 1111"));
    }

    @Test
    void refusesAWrongOneAndWhatIsNoNumber() {
        assertFalse(Cards.luhnValid("4111 1111 1111 1112"));
        assertFalse(Cards.luhnValid("4111-1111"));
        assertFalse(Cards.luhnValid(""));
    }
}

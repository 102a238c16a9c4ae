//! Turns the name of an operator's method back into C#: `op_CheckedAddition` is `operator checked +`.

use super::modifiers::{when, words};

/// An operator, as the name of its method gives it.
pub struct Operator<'a> {
    /// The name without `op_` or `Checked`.
    name: &'a str,
    is_checked: bool,
}

impl<'a> Operator<'a> {
    /// `None` if this is not an operator's name.
    pub fn parse(method_name: &'a str) -> Option<Self> {
        let name = method_name.strip_prefix("op_")?;
        let unchecked = name.strip_prefix("Checked");
        Some(Self {
            name: unchecked.unwrap_or(name),
            is_checked: unchecked.is_some(),
        })
    }

    pub fn is_conversion(&self) -> bool {
        matches!(self.name, "Implicit" | "Explicit")
    }

    /// What the declaration has between its modifiers and its parameters.
    pub fn declarator(&self, returns: &str) -> String {
        let checked = when(self.is_checked, "checked");
        if self.is_conversion() {
            words([&self.name.to_lowercase(), "operator", checked, returns])
        } else {
            words([returns, "operator", checked, &self.symbol()])
        }
    }

    fn symbol(&self) -> String {
        let operation = self.name.trim_end_matches("Assignment");
        let mut symbol = match symbol_of(operation) {
            Some(symbol) => symbol.to_owned(),
            None => operation.to_lowercase(),
        };
        // `++` and `--` assign without an `=`.
        if operation != self.name && !operation.ends_with("crement") {
            symbol.push('=');
        }
        symbol
    }
}

fn symbol_of(operation: &str) -> Option<&'static str> {
    Some(match operation {
        "Addition" | "UnaryPlus" => "+",
        "Subtraction" | "UnaryNegation" => "-",
        "Multiply" | "Multiplication" => "*",
        "Division" => "/",
        "Modulus" => "%",
        "BitwiseAnd" => "&",
        "BitwiseOr" => "|",
        "ExclusiveOr" => "^",
        "LeftShift" => "<<",
        "RightShift" => ">>",
        "UnsignedRightShift" => ">>>",
        "Equality" => "==",
        "Inequality" => "!=",
        "LessThan" => "<",
        "GreaterThan" => ">",
        "LessThanOrEqual" => "<=",
        "GreaterThanOrEqual" => ">=",
        "LogicalNot" => "!",
        "OnesComplement" => "~",
        "Increment" => "++",
        "Decrement" => "--",
        "True" => "true",
        "False" => "false",
        _ => return None,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn method_names_become_operators() {
        for (name, declarator) in [
            ("op_Addition", "T operator +"),
            ("op_CheckedSubtraction", "T operator checked -"),
            ("op_MultiplicationAssignment", "T operator *="),
            ("op_IncrementAssignment", "T operator ++"),
            ("op_False", "T operator false"),
            ("op_Exponent", "T operator exponent"),
            ("op_Implicit", "implicit operator T"),
            ("op_CheckedExplicit", "explicit operator checked T"),
        ] {
            assert_eq!(Operator::parse(name).unwrap().declarator("T"), declarator);
        }
        assert!(Operator::parse("get_Count").is_none());
    }
}

//! A small stack machine that sums Collatz steps. Its dispatch loop is the kind of code that
//! profile-guided optimisation rearranges.

#[derive(Clone, Copy)]
enum Op {
    Push(u64),
    Copy,
    Add,
    Multiply,
    Divide,
    Remainder,
    Equal,
    JumpIf(usize),
    Jump(usize),
    Count,
    Halt,
}

fn collatz() -> Vec<Op> {
    use Op::*;
    let until_one = [Copy, Push(1), Equal, JumpIf(17), Count];
    let if_even = [Copy, Push(2), Remainder, JumpIf(12), Push(2), Divide, Jump(0)];
    let if_odd = [Push(3), Multiply, Push(1), Add, Jump(0)];
    [&until_one[..], &if_even, &if_odd, &[Halt]].concat()
}

fn combine(stack: &mut Vec<u64>, operation: fn(u64, u64) -> u64) {
    let right = stack.pop().unwrap();
    let left = stack.last_mut().unwrap();
    *left = operation(*left, right);
}

fn execute(program: &[Op], input: u64) -> u64 {
    let mut stack = vec![input];
    let (mut next, mut count) = (0, 0);
    loop {
        next += 1;
        match program[next - 1] {
            Op::Push(value) => stack.push(value),
            Op::Copy => stack.push(*stack.last().unwrap()),
            Op::Add => combine(&mut stack, |a, b| a + b),
            Op::Multiply => combine(&mut stack, |a, b| a * b),
            Op::Divide => combine(&mut stack, |a, b| a / b),
            Op::Remainder => combine(&mut stack, |a, b| a % b),
            Op::Equal => combine(&mut stack, |a, b| (a == b) as u64),
            Op::JumpIf(target) if stack.pop().unwrap() != 0 => next = target,
            Op::JumpIf(_) => {}
            Op::Jump(target) => next = target,
            Op::Count => count += 1,
            Op::Halt => return count,
        }
    }
}

fn usage() -> ! {
    eprintln!("usage: machine LIMIT");
    std::process::exit(2)
}

fn main() {
    let Some(Ok(limit)) = std::env::args().nth(1).map(|word| word.parse::<u64>()) else {
        usage()
    };
    let program = collatz();
    println!("{}", (1..limit).map(|input| execute(&program, input)).sum::<u64>());
}
